"""Ends the processes given by id once standard input closes, as it does when the driver dies.

Ray's agents would outlive a killed driver by a minute or more.
"""

import sys
from contextlib import suppress

import psutil

if __name__ == "__main__":
    watched = []  # psutil remembers when each began, so a reused id is left alone
    for pid in sys.argv[1:]:
        with suppress(psutil.Error):
            watched.append(psutil.Process(int(pid)))
    sys.stdin.read()
    for process in watched:
        with suppress(psutil.Error):
            process.kill()
