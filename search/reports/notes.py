"""The text of a study's Note in the dashboard."""

import re
from collections import Counter
from pathlib import Path

from search.data.options import CER
from search.objectives.scores import title_of
from search.reports.console import describe_result, describe_set
from search.reports.verdict import PARTS, command, objection
from search.storage.files import CONFUSIONS, FileStore
from search.storage.results import SearchRecord, value_of, winner_of
from search.storage.studies import StoredStudy

RULE = "---"
SET_LINE = re.compile(r"^- .*: \d+ images\\, \d+ labelled in \d+ classes$", re.MULTILINE)


def write_note(files: FileStore, study: StoredStudy, search: SearchRecord | None) -> str:
    """Markdown. Without `search`, the study is still running."""
    definition = study.definition
    parts = [f"## {_as_text(study.name.method)}"]
    if search and search.is_superseded(study):
        parts.append("**Superseded:** stage 1 has another best trial now. Do not use this EPS.")
    elif search:
        parts += _result(study, search)
    held = f"; {definition['holdout']:.0%} of the images are held out"
    parts += [
        _as_text(_task(study)),
        "\n".join(f"- {_as_text(describe_set(each))}" for each in definition["data"]),
        f"Seed {definition['seed']}{'' if definition['score'] == CER else held}.",
    ]
    if link := files.link(study, CONFUSIONS):
        parts += ["### The best trial's worst confusions", f"![The worst confusions]({link})"]
    return "\n\n".join([*parts, RULE])


def with_remarks(note: str, before: str, shown: str) -> str:
    """`note`, and under it each line that a person added to or changed in the note `before`."""
    # The oldest studies did not record their note, and its sets may have other names by now.
    before = before or "\n".join(SET_LINE.findall(shown))
    ours = Counter(before.splitlines()) | Counter(note.splitlines())
    remarks: list[str] = []
    for line in shown.splitlines():
        if line and ours[line]:
            ours[line] -= 1
        elif line or (remarks and remarks[-1]):
            remarks.append(line)
    return "\n".join([note, *remarks]).rstrip() + "\n"


def _task(study: StoredStudy) -> str:
    definition, score = study.definition, title_of(study.definition["score"])
    if definition["score"] == CER:
        return (
            "This study tunes how pages are cut and read. A trial's value is the character error "
            "rate (CER) on typed pages, each read with the letters of the others. Lower is better."
        )
    if not study.name.is_first_stage:
        return (
            f"Stage 2 tunes EPS, with the parameters of trial {study.name.stage.split('-')[-1]} "
            f"of stage 1. A trial's value is the mean {score} on {definition['subsets']} subsets "
            f"of at most {definition['subset_size']} images."
        )
    tuned = definition["space"] or dict.fromkeys(key for t in study.trials() for key in t.params)
    in_full = "adjusted Rand index (ARI)" if definition["score"] == "ari" else score
    return (
        f"Stage 1 tunes {', '.join(tuned) or 'nothing'}. A trial's value is the {in_full} on the "
        f"whole set{'' if definition['flat'] else ', at the best EPS'}."
    )


def _result(study: StoredStudy, search: SearchRecord) -> list[str]:
    if not (result := search.results.get(study.name.method)):
        return []
    params, winner = result.params, winner_of(list(search.results.values()))
    part = "whole_set" if params.score == CER else "fresh_subsets"
    score = f"{title_of(params.score)} {value_of(params.scores[part]):.4f} on {PARTS[part]}"
    if params != winner:
        use = f"Not the winner: {winner.method} scores higher."
    elif reason := objection(params):
        use = f"Not recommended: {reason}."
    else:
        use = (
            f'To use it, run "glyphtune export --study {search.name}" and then '
            f'"{command(params, Path("glyphtune-out/params.json"))}".'
        )
    return [f"**Result:** {_as_text(f'{describe_result(params)}; {score}. {use}')}"]


def _as_text(text: str) -> str:
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))
