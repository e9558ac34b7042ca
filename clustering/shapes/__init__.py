"""Glyphs to vectors: fitted once, and used by methods, matching and reading alike."""
