"""The link protocol: versioned JSON over a websocket, defined here and nowhere else.

`frames` has what each side sends, and `reading` parses it. The others are what frames carry.
"""

PROTOCOL = 1
