from tests.desktop.launcher import computer  # noqa: F401
