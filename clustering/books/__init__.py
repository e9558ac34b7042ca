"""A whole book: from scans to glyphs, and from a run folder to text."""
