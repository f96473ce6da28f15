"""Posts to Discord's webhooks. It is loaded only for a table that uses it.

`entries` reads the ledger into posts, `store` keeps them, and `sender` makes Discord match them.
`follower` runs them for one table, and `actions` is what the GM does on the Discord page.
"""
