"""glyphtune apply: sorting and reading many books, each in a Ray task."""
