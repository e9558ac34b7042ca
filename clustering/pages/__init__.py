"""From a page image to lines and glyphs."""
