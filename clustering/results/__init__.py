"""What a run of glyphsort leaves behind."""
