"""A browser and its device in a few words, so that a GM can tell the Access page's rows apart."""

# Each claims to be those after it too, so the order matters.
BROWSERS = {
    "Electron": "Foundry’s app",
    "Edg": "Edge",
    "OPR": "Opera",
    "SamsungBrowser": "Samsung Internet",
    "Firefox": "Firefox",
    "FxiOS": "Firefox",
    "CriOS": "Chrome",
    "Chrome": "Chrome",
    "Safari": "Safari",
}
SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "CrOS": "ChromeOS",
    "Windows": "Windows",
    "Macintosh": "Mac",
    "Linux": "Linux",
}


def device_of(user_agent: str) -> str:
    """Such as “Safari on iPhone”. Only our own words, since a client can send any header."""
    found = (
        next((name for mark, name in names.items() if mark in user_agent), None)
        for names in (BROWSERS, SYSTEMS)
    )
    return " on ".join(filter(None, found))
