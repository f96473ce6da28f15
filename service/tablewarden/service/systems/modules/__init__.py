"""The cards of other Foundry modules, which lay out a game system's rolls in their own ways."""
