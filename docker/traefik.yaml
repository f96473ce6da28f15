# For Traefik's file provider. Put in Foundry's domain, and share a Docker network with the service.
http:
  routers:
    tablewarden:
      rule: Host(`example.com`) && PathPrefix(`/tablewarden/`)
      middlewares: [tablewarden]
      service: tablewarden
      tls: {}
  middlewares:
    tablewarden:
      stripPrefix:
        prefixes: [/tablewarden]
  services:
    tablewarden:
      loadBalancer:
        servers:
          - url: http://tablewarden:30110
