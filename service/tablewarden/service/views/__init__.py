"""What each user sees of a table, filtered here so that nothing else needs to keep a secret."""
