"""Checking what glyphtune apply prints and writes."""

import re

from rapidfuzz.distance import Levenshtein


def assert_read(folder, texts):
    """In a book's folder from `glyphtune apply`, each page has nearly the text that was printed."""
    for number, text in enumerate(texts, 1):
        read = (folder / f"txt/page-{number}.txt").read_text("utf-8")
        assert Levenshtein.normalized_distance(read, text) < 0.03


def states(output):
    """Of each book in the table that `glyphtune apply` ends with."""
    return dict(re.findall(r"^ (\S+) +(done before|done|failed)\b", output, re.MULTILINE))
