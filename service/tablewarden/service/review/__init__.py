"""The review: a ledger told as game sessions, to one viewer.

`narrator` and `reader` make an edition, through the one filter in `lens`. Pages and exports draw
only on that edition, so none of them can show more than another.
"""
