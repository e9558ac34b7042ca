"""The labelled sets of a search: given, fetched or rendered."""
