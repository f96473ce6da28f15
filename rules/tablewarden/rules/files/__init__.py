"""Playing a ruleset file: its pools, gains, spends, awards and bargains."""
