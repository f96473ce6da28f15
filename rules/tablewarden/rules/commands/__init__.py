"""The commands that every table has, whichever rulesets are on."""
