"""Reducing a photo to a few colours."""
