# Tablewarden beside Foundry, behind the proxy that serves Foundry's domain. See docs/hosting.md.
services:
  tablewarden:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      TABLEWARDEN_URL: ${TABLEWARDEN_URL:?Set it to an address like https://example.com/tablewarden}
    ports:
      - 127.0.0.1:30110:30110 # Only the proxy on this machine can reach it.
    volumes:
      - ledgers:/data
    tmpfs:
      - /tmp
    read_only: true
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    restart: unless-stopped

  # Only if you do not run Foundry yet: add "--profile foundry". This is a community image, which
  # downloads Foundry with your own account.
  foundry:
    profiles:
      - foundry
    image: felddy/foundryvtt:release
    hostname: foundry
    environment:
      - FOUNDRY_USERNAME
      - FOUNDRY_PASSWORD
      - FOUNDRY_ADMIN_KEY
    ports:
      - 127.0.0.1:30000:30000
    volumes:
      - foundry:/data
    restart: unless-stopped

volumes:
  ledgers:
  foundry:
