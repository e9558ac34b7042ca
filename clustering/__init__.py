"""Images in, clusters out."""
