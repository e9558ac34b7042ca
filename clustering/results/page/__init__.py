"""result.html: one self-contained page to check and correct a sorting."""
