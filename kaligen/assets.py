"""The templates, style sheets and scripts that packages ship."""

from importlib.resources import files


def asset(name: str, package: str) -> str:
    """The text of a file in that package's `assets` folder."""
    return (files(package) / "assets" / name).read_text(encoding="utf-8")
