"""The Tablewarden service: the link to Foundry, the ledger, the web pages and the command line."""
