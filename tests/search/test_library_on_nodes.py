"""glyphtune apply on two nodes, and through the two ways to submit it."""

from filelock import FileLock

from applying import assert_read, states
from driving import ROOT, Driver, finish
from search.data.demo_book import write_book
from search.library.shelf import LOCK, assign_folders
from servers import SECOND, processes_with, wait_for


def test_a_node_is_killed_while_it_has_a_book(head, second_node, tmp_path):
    books, out = [tmp_path / name for name in ("one", "two")], tmp_path / "out"
    texts = [write_book(book, pages=2, typed=1, seed=10 * seed) for seed, book in enumerate(books)]
    second_node()

    def second_has_a_book():
        workers = processes_with("TEST_NODE", f"{head.port} {SECOND}")
        return any(each.cmdline()[:1] == ["ray::run_task"] for each in workers)

    first, second = (FileLock(folder / LOCK) for folder in assign_folders(books, out).values())
    with Driver(tmp_path, head) as driver:
        with first, second:  # so that no book ends before the node does
            run = driver.start("apply", *books, "--out", out, *driver.address)
            wait_for(second_has_a_book)
            head.kill_node(SECOND)
        output = finish(run)
    assert "lost its worker" in output
    assert states(output) == {"one": "done", "two": "done"}
    for book, own in zip(books, texts, strict=True):
        assert_read(out / book.name, own)


def test_a_job_and_the_script_for_ray_submit(head, tmp_path):
    texts, out = write_book(tmp_path / "work/book", pages=2, typed=1), tmp_path / "out"
    job = ["--working-dir", tmp_path / "work", "--", "glyphtune", "apply", tmp_path / "work/book"]
    assert "would vanish" in head.finish_job(head.submit_job(*job, "--out", "out"), "FAILED")
    assert states(head.finish_job(head.submit_job(*job, "--out", out))) == {"book": "done"}
    assert_read(out / "book", texts)

    with Driver(tmp_path, head) as driver:
        script = [ROOT / "deploy/submit.py", "apply", "work/book", "--out", out]
        assert states(driver.call(*script, program="python")) == {"book": "done before"}
