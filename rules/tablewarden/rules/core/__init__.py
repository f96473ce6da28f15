"""What every ruleset is built on: records, events, commands, and the mechanics that they share."""
