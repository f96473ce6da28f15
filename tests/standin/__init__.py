"""A stand-in for Foundry VTT, written from its public API. See README.md."""
