"""The adapter between a table and a Foundry world: facts in, effects out."""
