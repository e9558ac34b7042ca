"""Labelling glyphs from text that a person has typed."""
