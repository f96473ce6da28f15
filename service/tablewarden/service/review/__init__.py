"""The review: a ledger told as game sessions, to one viewer.

`reader` and `timeline` build a `model.Review`, through the one `ViewerFilter`. Pages and exports
read only that, so none of them can show more than another.
"""
