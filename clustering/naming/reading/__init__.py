"""Reading a line of pieces with the sorts of its own book."""
