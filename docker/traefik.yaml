# For Traefik's file provider. Put in Foundry's domain, and share a Docker network with the service.
# Save it as tablewarden.yaml, since Traefik looks for its own settings under this file's name.
http:
  routers:
    tablewarden:
      rule: Host(`example.com`) && (Path(`/tablewarden`) || PathPrefix(`/tablewarden/`))
      middlewares: [tablewarden-slash, tablewarden]
      service: tablewarden
      tls: {}
  middlewares:
    tablewarden-slash:
      redirectRegex:
        regex: ^(https://[^/]+/tablewarden)$
        replacement: ${1}/
    tablewarden:
      stripPrefix:
        prefixes: [/tablewarden]
  services:
    tablewarden:
      loadBalancer:
        servers:
          - url: http://tablewarden:30110
