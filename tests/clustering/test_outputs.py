"""The one rule for output."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clustering.errors import InputError
from clustering.files.outputs import RECORD, digest, writing


def write(folder, purpose, files, **options):
    with writing(folder, purpose, **options) as (stage, notes):
        for name, text in files.items():
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_text(text)
    return notes


def contents(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def test_a_command_replaces_its_own_files_in_silence(tmp_path):
    write(tmp_path, "a", {"x": "1", "plots/y": "1"})
    assert write(tmp_path, "a", {"x": "2", "plots/y": "2"}) == []
    assert write(tmp_path, "b", {"x": "3"}, supersedes=["a"], complete=True) == []
    assert contents(tmp_path) == {"x": "3"}


def test_an_edited_file_is_kept_under_another_name(tmp_path):
    write(tmp_path, "a", {"x.csv": "1"})
    (tmp_path / "x.csv").write_text("mine")
    (note,) = write(tmp_path, "a", {"x.csv": "2"})
    (kept,) = tmp_path.glob("x-edited-*.csv")
    assert kept.read_text() == "mine" and note.endswith(str(kept))


@pytest.mark.parametrize("record", ["of another purpose", "none", "damaged"])
def test_another_result_is_kept_whole(tmp_path, record):
    write(tmp_path, "a" if record == "of another purpose" else "b", {"x": "1", "y": "same"})
    if record == "none":
        (tmp_path / RECORD).unlink()
    elif record == "damaged":
        (tmp_path / RECORD).write_text("{")
    notes = write(tmp_path, "b", {"x": "2", "y": "same"})
    assert notes == [f"Kept the earlier x, y in {tmp_path / 'kept-1'}"]
    assert contents(tmp_path) == {"x": "2", "y": "same", "kept-1/x": "1", "kept-1/y": "same"}


def test_a_failed_run_changes_nothing(tmp_path):
    write(tmp_path, "a", {"x": "1"})
    (tmp_path / "y").mkdir()
    with pytest.raises(InputError, match="a folder is in the way"):
        write(tmp_path, "b", {"x": "2", "y": "2"})
    with pytest.raises(KeyboardInterrupt), writing(tmp_path, "a") as (stage, _):
        (stage / "x").write_text("2")
        raise KeyboardInterrupt
    assert sorted(path.name for path in tmp_path.iterdir()) == [RECORD, "x", "y"]
    assert contents(tmp_path) == {"x": "1"}


def test_a_record_has_no_say_outside_its_folder(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "mine").write_text("mine")
    entry = {"purpose": "a", "sha256": digest(tmp_path / "mine")}
    (tmp_path / "out" / RECORD).write_text(json.dumps({"format": 1, "files": {"../mine": entry}}))
    write(tmp_path / "out", "a", {"x": "1"}, complete=True)
    assert (tmp_path / "mine").exists()


WRITERS = st.sampled_from(["user", "a", "b"])


@given(st.lists(st.tuples(WRITERS, st.sets(st.sampled_from("xyz")), st.booleans()), max_size=8))
def test_a_command_destroys_only_what_it_wrote_for_the_same_purpose(steps):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for step, (writer, names, complete) in enumerate(steps):
            files = {name: f"{writer} {step} {name}" for name in names}
            if writer == "user":
                for name, text in files.items():
                    (folder / name).write_text(text)
                continue
            others = {text for text in contents(folder).values() if text.split()[0] != writer}
            write(folder, writer, files, complete=complete)
            assert others <= set(contents(folder).values())
            assert files.items() <= contents(folder).items()
