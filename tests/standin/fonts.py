"""Foundry's typeface, for pictures. Tests keep the system's, which is wider."""

from base64 import b64encode

from tests.standin.server import ROOT

FILES = ROOT / "node_modules/@fontsource/signika/files"


def use_signika(page):
    for weight in (400, 600, 700):
        font = b64encode((FILES / f"signika-latin-{weight}-normal.woff2").read_bytes()).decode()
        face = (
            f"font-family: Signika; font-weight: {weight}; src: url(data:font/woff2;base64,{font})"
        )
        page.add_style_tag(content=f"@font-face {{ {face} }}")
