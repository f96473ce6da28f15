"""The link protocol: versioned JSON over a websocket, defined here and nowhere else.

`inbound` has what a client sends and `outbound` what the service sends. The others are the things
that those frames carry.
"""

PROTOCOL = 1
