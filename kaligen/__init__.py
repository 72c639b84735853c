"""Level generation and balancing for the crafting puzzle Kali."""

from kaligen.version import __version__

__all__ = ["__version__"]
