"""One rule for names: a decision beats a label, which beats a suggestion."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from clustering.errors import InputError
from clustering.files.labels import write_labels
from clustering.files.stamps import stamps_of
from clustering.naming import examples
from clustering.naming.given import read_names
from clustering.naming.labelled import load_labelled
from clustering.naming.names import Mark, Names, Origin
from clustering.results.reading import read_run
from search.data.demo import write_set

STRENGTH = {Origin.SUGGESTION: 1, Origin.LABEL: 2, Origin.CLUSTER: 3, Origin.GLYPH: 3}
CLAIM = st.tuples(
    st.sampled_from(["a", "b", "cluster-3", "", None]), st.sampled_from(list(STRENGTH))
)


def texts(names):
    return [names.texts[code] if code >= 0 else None for code in names.codes]


@given(st.lists(st.tuples(CLAIM, CLAIM), min_size=1))
def test_the_stronger_name_wins_and_else_the_later(pairs):
    earlier, later = (
        Names.of([text for text, _ in claims], np.array([origin for _, origin in claims]))
        for claims in zip(*pairs, strict=True)
    )
    real = [[claim for claim in pair[::-1] if claim[0] in ("a", "b")] for pair in pairs]
    expected = [
        max(each, key=lambda claim: STRENGTH[claim[1]])[0] if each else None for each in real
    ]
    assert texts(later.over(earlier)) == expected


def test_a_label_speaks_for_its_cluster_and_a_named_stray_does_not():
    origins = np.array([Origin.LABEL] * 3 + [Origin.GLYPH] * 5)
    names = Names.of(["a", None, None, "f", None, None, "x", None], origins)
    filled = names.with_majorities(np.array([0, 0, 0, 1, 1, 1, 2, 2]))
    assert texts(filled) == ["a", "a", "a", "f", None, None, "x", "x"]
    assert filled.labels() == names.labels()


def test_composed_and_decomposed_are_one_class():
    assert Names.of(["\xe9", "e\u0301"], Origin.LABEL).labels() == ["\xe9", "\xe9"]


def test_rows_find_their_images_whatever_the_ending_or_box_number_and_others_are_listed(tmp_path):
    rows = [("x.PNG", "1"), ("p.tif#00009_5-7", "2"), ("A.png", "3")]
    write_labels(tmp_path / "l.csv", rows)
    found = read_names(tmp_path / "l.csv", ["x.png", "p.tif#00008_5-7", "a.png"])
    assert found.names.labels() == ["1", "2", None]
    assert found.notes == ["l.csv: 1 of its rows are about other images, such as A.png"]


def test_a_box_on_a_page_of_a_pdf_is_found_under_another_number_but_not_on_another_page(tmp_path):
    write_labels(tmp_path / "l.csv", [("b.pdf#0002-00009_5-7", "a")])
    found = read_names(tmp_path / "l.csv", ["b.pdf#0001-00009_5-7", "b.pdf#0002-00008_5-7"])
    assert found.names.labels() == [None, "a"]


def download_of(source, path, cells):
    """What the page would write. `cells` gives the Cluster and Source of each glyph."""
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["Filename", "Cluster", "Source", "Check"])
        for name, stamp, own in zip(
            source.glyphs.names, stamps_of(source.glyphs), cells, strict=False
        ):
            writer.writerow([name, *own, f"g{stamp:08x}"])
    return Path(path)


def test_a_cell_that_was_edited_in_a_download_is_a_decision(scans):
    source = load_labelled(scans)
    cells = [
        ("a", "suggested: a"),
        ("b", "suggested: a"),
        ("c", "dropped"),
        ("", "label"),
        ("d", ""),
    ]
    names = read_names(download_of(source, "d.csv", cells), source.glyphs.names[:5]).names
    assert texts(names) == ["a", "b", "c", None, "d"]
    assert names.origins.tolist() == [Origin.SUGGESTION, *[Origin.GLYPH] * 4]
    assert not names.marks.any()


def test_a_download_is_refused_for_another_batch_however_small(glyphsort, scans):
    write_set(Path("other"), 60, seed=2)
    for mine, theirs in zip(
        sorted(scans.glob("*.png")), sorted(Path("other").glob("*.png")), strict=True
    ):
        theirs.rename(theirs.with_name(mine.name))
    path = download_of(load_labelled(scans), "d.csv", [("a", "glyph"), ("b", "glyph")])
    glyphsort("other", out="first")
    glyphsort(scans, "--like", "first", "--labels", path, fails="labels another batch")
    glyphsort("other", "--labels", path, fails="labels another batch")
    with pytest.raises(InputError, match="labels another batch"):
        load_labelled(Path("other"), path)


def test_the_row_of_one_replaced_image_is_not_used(glyphsort, scans):
    source = load_labelled(scans)
    path = download_of(source, "d.csv", [(label, "glyph") for label in source.labels])
    Image.fromarray(source.glyphs[1]).save(scans / source.glyphs.names[0])
    output = glyphsort(scans, "--labels", path).output
    assert "on 59 labelled" in output
    assert "1 of its rows are about images that have changed" in output


def test_plain_labels_of_another_batch_are_refused_at_30_glyphs(glyphsort, scans):
    write_set(Path("small"), 30, seed=3)
    small = load_labelled(Path("small"))
    glyphsort("small", out="first")
    write_labels(Path("other.csv"), zip(small.glyphs.names, small.labels[::-1], strict=True))
    glyphsort(scans, "--like", "first", "--labels", "other.csv", fails="label another batch")


def test_an_old_half_done_download_has_neither_generated_classes_nor_dropped_glyphs(
    glyphsort, scans
):
    first = glyphsort(scans, out="first").clusters
    named, emptied = ([file for file in first if first[file] == f"cluster-{n}"] for n in (1, 2))
    rows = first | dict.fromkeys(named, "a") | {emptied[0]: "b"}
    write_labels(Path("old.csv"), (row for row in rows.items() if row[0] not in emptied[1:]))
    assert f"on {len(named) + 1} labelled" in glyphsort(scans, "--labels", "old.csv").output
    for run in (read_run(Path("out")), read_run(Path("first"), Path("old.csv"))):
        assert sorted(run.names.texts) == ["a", "b"]
        assert [
            run.glyphs.names[i] for i in np.flatnonzero(run.names.marks == Mark.DROPPED)
        ] == emptied[1:]
        assert len(run.examples()) == 60 - len(emptied[1:])


def boxed_page(folder, source, labels):
    folder.mkdir()
    page = Image.new("L", (80 * len(source.glyphs), 80), 255)
    rows = []
    for place, (image, label) in enumerate(zip(source.glyphs, labels, strict=True)):
        page.paste(Image.fromarray(image), (80 * place, 80 - image.shape[0]))
        rows.append(f"{label} {80 * place} 0 {80 * place + image.shape[1]} {image.shape[0]} 0\n")
    page.save(folder / "page.png")
    (folder / "page.box").write_text("".join(rows))
    return folder


def test_a_placeholder_in_every_box_names_nothing(glyphsort, scans):
    page = boxed_page(Path("page"), load_labelled(scans), "?" * 60)
    assert "ARI" not in glyphsort(page, out="first").output
    titles = glyphsort(scans, "--like", "first").clusters.values()
    assert all(title.startswith("cluster-") for title in titles)


def test_a_question_mark_among_other_labels_is_a_name(scans):
    page = boxed_page(Path("page"), load_labelled(scans), "?" * 59 + "a")
    assert load_labelled(page).labels == [*"?" * 59, "a"]


def test_a_forgotten_like_keeps_what_the_chain_had_learned(glyphsort, scans, tmp_path):
    glyphsort(scans, "--labels", scans / "labels.csv")
    write_set(Path("next"), 60, seed=2)
    assert "Kept" not in glyphsort("next", "--like", "out").output
    assert "Kept" not in glyphsort("next", "--like", "out", "--eps", 0.2).output
    assert "kept-1" in glyphsort("next").output
    again = glyphsort(scans, "--like", "out/kept-1", out="again").clusters
    source = load_labelled(scans)
    assert again == dict(zip(source.glyphs.names, source.labels, strict=True))


def test_a_run_that_learned_nothing_is_replaced_but_not_the_users_own_list(glyphsort, scans):
    Path("out").mkdir()
    listing = "\n".join(map(str, scans.glob("*.png")))
    Path("out/result.txt").write_text(listing)
    assert "kept-1" in glyphsort("out/result.txt").output
    assert Path("out/kept-1/result.txt").read_text() == listing
    write_set(Path("next"), 60, seed=2)
    assert "Kept" not in glyphsort("next").output


def test_attachments_go_with_their_run(scans):
    from clustering.methods.params import choose_params
    from clustering.results.sort import sort

    source, file = load_labelled(scans), Path(shutil.copy(scans / "labels.csv", "file"))
    sort(source, choose_params(), Path("out"), attachments={"lines/a": b"a", "b": file})
    assert Path("out/lines/a").read_bytes() == b"a"
    assert Path("out/b").read_bytes() == (scans / "labels.csv").read_bytes()
    sort(source, choose_params(), Path("out"))
    assert not Path("out/lines/a").exists()
    assert not Path("out/b").exists()


def test_a_large_batch_hands_on_every_name(glyphsort, scans, monkeypatch):
    glyphsort(scans, "--labels", scans / "labels.csv")
    monkeypatch.setattr(examples, "MOST", 45)
    kept = read_run(Path("out")).examples()
    assert len(kept) == 45
    assert set(kept.names.labels()) == set(load_labelled(scans).labels)


@pytest.mark.parametrize("array", ["clusters", "pixels", "names", "files", "index"])
def test_a_damaged_archive_gets_a_message(glyphsort, scans, array):
    glyphsort(scans, out="first")
    arrays = dict(np.load("first/glyphs.npz"))
    np.savez("first/glyphs.npz", **arrays | {array: arrays[array][:-3]})
    glyphsort(scans, "--like", "first", fails="damaged")
