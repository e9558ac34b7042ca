"""Telling dark ink on light paper from the reverse, also where a collection has both."""

from dataclasses import replace

import numpy as np

from clustering.glyphs import Glyphs
from clustering.shapes.distances import squared_distances
from clustering.shapes.normalise import SIDE, measure, pictures_of, redraw

VOTERS, MODELS = 100, 600
MOST = 0.7
WIDTH = 0.01  # a look-alike at the squared distance d gives the support exp(-d / WIDTH)
OWN_VOTE = 0.1  # the support that a glyph gives itself
DISSENT = 0.2  # a larger share of votes against the majority cannot all be mistaken


def in_one_polarity(glyphs: Glyphs) -> tuple[Glyphs, bool]:
    """The glyphs, some of them inverted if need be, and whether they are now light on dark."""
    voters, votes = _poll(glyphs, VOTERS)
    if not _is_mixed(voters, votes):
        return glyphs, bool(votes.sum() > 0)
    return _inverted(glyphs, _light_on_dark(glyphs)), False


def _poll(glyphs: Glyphs, count: int) -> tuple[Glyphs, np.ndarray]:
    # Drawn at random, as every other image may be the inverted one.
    drawn = np.random.default_rng(0).choice(len(glyphs), min(count, len(glyphs)), replace=False)
    voters = glyphs.take(drawn)
    return voters, np.array([_vote(image) for image in voters], int)


def _is_mixed(voters: Glyphs, votes: np.ndarray) -> bool:
    """Votes on bold type often err. True dissenters look like other voters once inverted."""
    majority = 1 if votes.sum() > 0 else -1
    dissenting = votes == -majority
    if not dissenting.any():
        return False
    if dissenting.sum() > DISSENT * len(votes) + len(votes) ** 0.5:
        return True
    as_voted, type_size = _as_voted(voters, votes)
    as_most = pictures_of(voters, measure(voters, majority > 0), type_size)
    voted_gap, other_gap = (
        _distances(pictures[dissenting], as_voted[~dissenting]).min(1)
        for pictures in (as_voted, as_most)
    )
    return bool((voted_gap < other_gap / 4).any())


def _light_on_dark(glyphs: Glyphs) -> np.ndarray:
    """For each glyph: the polarity that its look-alikes and its own vote support."""
    voters, votes = _poll(glyphs, MODELS)
    models, type_size = _as_voted(voters, votes)
    support = np.zeros((2, len(glyphs)))
    for light_on_dark, row in zip((False, True), support, strict=True):

        def count(batch: np.ndarray, pictures: np.ndarray, row: np.ndarray = row) -> None:
            row[batch] = np.exp(-_distances(pictures, models[votes != 0]) / WIDTH).sum(1)

        redraw(glyphs, measure(glyphs, light_on_dark), type_size, count)
    lead = support[1] - support[0]
    for index in np.flatnonzero(abs(lead) < OWN_VOTE).tolist():
        lead[index] += OWN_VOTE * _vote(glyphs[index])
    return lead > 0


def _as_voted(voters: Glyphs, votes: np.ndarray) -> tuple[np.ndarray, float]:
    """The voters' pictures, each in the polarity that it voted for, and their type size."""
    voters = _inverted(voters, votes > 0 if votes.sum() <= 0 else votes >= 0)
    layout = measure(voters, light_on_dark=False)
    return pictures_of(voters, layout, layout.type_size()), layout.type_size()


def _distances(pictures: np.ndarray, others: np.ndarray) -> np.ndarray:
    rows = (each.reshape(-1, SIDE**2) for each in (pictures, others))
    return squared_distances(*(r / np.linalg.norm(r, axis=1)[:, None].clip(1e-9) for r in rows))


def _inverted(glyphs: Glyphs, chosen: np.ndarray) -> Glyphs:
    pixels = np.repeat(chosen * np.uint8(255), glyphs.shapes.prod(1))
    return replace(glyphs, pixels=np.bitwise_xor(pixels, glyphs.pixels, out=pixels))


def _vote(image: np.ndarray) -> int:
    """1 for light ink, -1 for dark ink, 0 if the image does not tell."""
    light = image > (int(image.min()) + int(image.max())) / 2
    if not light.any():
        return 0
    if margin := _surrounds(~light) - _surrounds(light):
        return margin
    # In a tight crop, ink may fill most of the image and its corners. But it is in one piece,
    # and cuts the paper into several.
    return int(np.sign(_pieces_less_holes(~light) - _pieces_less_holes(light)))


def _surrounds(tone: np.ndarray) -> bool:
    """Whether a tone fills most of every side, or most of the image and of its corners."""
    sides = tone[0], tone[-1], tone[:, 0], tone[:, -1]
    corners = tone[[0, 0, -1, -1], [0, -1, 0, -1]]
    return any(all(part.mean() > MOST for part in parts) for parts in (sides, (tone, corners)))


def _pieces_less_holes(tone: np.ndarray) -> int:
    """The Euler number: pixels, less adjacent pairs, plus two-by-two squares."""
    down, across = tone[1:] & tone[:-1], tone[:, 1:] & tone[:, :-1]
    return int(tone.sum() - down.sum() - across.sum() + (down[:, 1:] & down[:, :-1]).sum())
