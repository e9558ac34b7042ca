"""Keeping a database password off the command line, which `ps` and Ray's logs both show."""

import os
import re
import sys

PASSWORD = re.compile(r"://[^/:]*:.+@|password=", re.IGNORECASE)


def hide_password() -> None:
    """If `--storage` has a password, start this process again with the URL in a pipe."""
    arguments = list(sys.orig_argv)
    secret = [at for at, argument in enumerate(arguments) if PASSWORD.search(argument)]
    if not secret or os.name != "posix":
        return
    at = secret[0]
    first = at - 1 if arguments[at - 1] == "--storage" else at
    if len(secret) > 1 or not arguments[first].startswith("--storage"):
        sys.exit("Error: a URL with a password goes after --storage, once")
    if arguments[first].startswith("--storage-file"):
        sys.exit("Error: --storage-file takes a file; give the URL with --storage")
    reader, writer = os.pipe()
    os.write(writer, os.fsencode(arguments[at].removeprefix("--storage=")))
    os.close(writer)
    os.set_inheritable(reader, True)
    arguments[first : at + 1] = ["--storage-file", f"/dev/fd/{reader}"]
    os.execv(sys.executable, [sys.executable, *arguments[1:]])
