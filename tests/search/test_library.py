"""glyphtune apply on one node. test_clusters.py has it on two, and as a job."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from applying import assert_read, states
from clustering import glyphsort, glyphtext
from clustering.methods.params import choose_params
from driving import finish
from search.data.demo_book import write_book
from search.library.book import BookResult
from search.library.fingerprints import of_book
from search.library.shelf import Text, assign_folders
from servers import wait_for


def command_for(driver, *arguments):
    return ["apply", *arguments, "--out", "out", "--workers", 1, *driver.address]


def contents(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_books_get_what_the_two_commands_give_and_bad_ones_stop_nothing(insider):
    home = insider.folder
    texts = [
        write_book(home / shelf / "vol", pages=2, typed=1, seed=10 * n)
        for n, shelf in enumerate("ab")
    ]
    (home / "bad").mkdir()
    (home / "bad/page.png").write_text("no image")
    command = command_for(
        insider, "bad", "a/vol", "gone", "b/vol", "--format", "txt", "--format", "box"
    )
    output = insider.call(*command, succeeds=False)
    assert states(output) == {"bad": "failed", "a-vol": "done", "gone": "failed", "b-vol": "done"}
    assert "2 of 4 books failed" in output and "page.png: not an image" in output
    assert_read(home / "out/a-vol", texts[0])
    assert_read(home / "out/b-vol", texts[1])

    with threadpool_limits(1):  # as on a worker; rounding sways the order on the page
        glyphsort(home / "b/vol", home / "direct/run", parallel=False)
    for format in ("txt", "box"):
        glyphtext(home / "direct/run", home / "direct" / format, format=format, parallel=False)
    direct, applied = contents(home / "direct"), contents(home / "out/b-vol")
    assert set(applied) - set(direct) == {Path("book.json")}
    assert [name for name in direct if direct[name] != applied[name]] == []


def test_only_what_has_changed_is_done_again_and_edits_stay(insider):
    home, command = insider.folder, command_for(insider, "one", "two")
    texts = write_book(home / "one", pages=2, typed=1)
    write_book(home / "two", pages=2, typed=1, seed=10)
    insider.call(*command)
    for book in ("one", "two"):
        (home / "out" / book / "txt/page-1.txt").write_text("proofread")

    (home / "one/page-2.txt").write_text(texts[1])
    output = insider.call(*command)
    assert states(output) == {"one": "done", "two": "done before"}
    assert "2 typed" in output and "Kept your edited page-1.txt" in output
    [kept] = (home / "out/one/txt").glob("page-1-edited-*")
    assert kept.read_text() == (home / "out/two/txt/page-1.txt").read_text() == "proofread"

    (home / "params.json").write_bytes(choose_params(eps=0.2).to_json())
    output = insider.call(*command, "--params", "params.json")
    assert states(output) == {"one": "done", "two": "done"} and "EPS = 0.2)" in output


def test_corrections_are_read_and_teach_the_other_volumes(insider):
    home = insider.folder
    write_book(home / "one", pages=2, typed=1)
    texts = write_book(home / "two", pages=1, typed=0, seed=0)
    insider.call(*command_for(insider, "one"))
    run = contents(home / "out/one/run")
    glyphs = [line.split(",")[0] for line in run[Path("result.csv")].decode().splitlines()]
    glyph = next(name for name in glyphs if "page-2" in name)
    (home / "out/one/corrected-labels.csv").write_text(f"Filename,Cluster\n{glyph},§\n", "utf-8")

    command = command_for(insider, "one", "two", "--like", "out/one/run")
    assert states(insider.call(*command)) == {"one": "done", "two": "done"}
    assert "§" in (home / "out/one/txt/page-2.txt").read_text("utf-8")
    assert contents(home / "out/one/run") == run
    assert_read(home / "out/two", texts)
    assert set(states(insider.call(*command)).values()) == {"done before"}


def test_a_killed_driver_loses_no_finished_book(insider):
    home, command = insider.folder, command_for(insider, "one", "two")
    texts = [
        write_book(home / name, pages=2, typed=1, seed=10 * seed)
        for seed, name in enumerate(["one", "two"])
    ]
    first = insider.start(*command)
    wait_for(lambda: [*home.glob("out/two/.cutting-*"), *home.glob("out/two/run")], seconds=240)
    first.kill()
    finish(first, succeeds=False)
    written = (home / "out/one/txt/page-2.txt").stat().st_mtime_ns
    assert states(insider.call(*command))["one"] == "done before"
    assert (home / "out/one/txt/page-2.txt").stat().st_mtime_ns == written
    assert_read(home / "out/two", texts[1])
    assert not [*home.glob("out/**/.cutting-*"), *home.glob("out/**/.writing-*")]


def test_a_book_that_ends_its_worker_again_and_again_fails_alone(insider, monkeypatch):
    def process(source, folder, recipe):
        if source.name == "fatal":
            os._exit(1)
        return BookResult(Text("", 1, 1.0, []), ["read"])

    monkeypatch.setattr("search.library.applying.process_book", process)
    monkeypatch.setattr("search.library.applying.REPEATS", 2)
    for name in ("fatal", "sound"):
        (insider.folder / name).mkdir()
    output = insider.call(*command_for(insider, "fatal", "sound"), succeeds=False)
    assert states(output) == {"fatal": "failed", "sound": "done"}
    assert "its worker died 2 times" in output


PATHS = st.lists(st.sampled_from(["a", "A", "b", "a-b", "b-2", "b.pdf"]), min_size=1, max_size=5)


@given(st.lists(st.lists(PATHS, min_size=1, max_size=4), min_size=1, max_size=4))
def test_a_book_keeps_a_folder_of_its_own(tmp_path_factory, commands):
    out, folders = tmp_path_factory.mktemp("out"), {}
    (out / "a").mkdir()
    (out / "a/mine.txt").touch()
    for paths in commands:
        books = list(dict.fromkeys(Path("/", *parts) for parts in paths))
        for book, folder in assign_folders(books, out).items():
            assert folders.setdefault(book, folder) == folder
    names = {folder.name.casefold() for folder in folders.values()}
    assert len(names) == len(folders) and "a" not in names


@pytest.mark.parametrize(
    ("file", "counts"),
    [
        *((name, True) for name in ("v1.pdf", "v1.txt", "v1-0002.gt.txt", "alto/v1-0001.xml")),
        *((name, False) for name in ("v10.pdf", "v10.txt", "notes.txt", "v1.md")),
    ],
)
def test_a_book_has_changed_if_one_of_its_own_files_has(tmp_path, file, counts):
    (tmp_path / "alto").mkdir()
    (book := tmp_path / "v1.pdf").touch()
    before = of_book(book)
    shutil.copy(__file__, tmp_path / file)
    assert (of_book(book) != before) == counts
