"""The steps from a page image to its lines. `clustering.pages.lines` runs them in order."""
