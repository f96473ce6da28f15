"""What lasts: one SQLite ledger for each table, and one file of who may connect."""
