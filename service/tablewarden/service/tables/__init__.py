"""Open tables: their commands, who is connected to them, and what follows their ledgers."""
