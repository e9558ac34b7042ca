"""The public name of matching."""

from clustering.naming.matching import match

__all__ = ["match"]
