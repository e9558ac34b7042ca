"""Reading lists, labels, box files and settings as text."""

from pathlib import Path

from clustering.errors import InputError


def read_text(path: Path) -> str:
    """UTF-8 text, without a byte-order mark and with any kind of line end as a newline."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        if "\0" in text:
            raise UnicodeError
    except UnicodeError:
        raise InputError(f"{path}: not UTF-8 text; save it with the encoding UTF-8") from None
    return text
