"""ray submit CLUSTER.yaml deploy/submit.py -- STUDY.toml [OPTIONS]
ray submit CLUSTER.yaml deploy/submit.py -- apply BOOKS... --out DIR [OPTIONS]

Ray uploads this one file and runs it on the head node, so the paths are those there.
"""

import sys

from search.cli import main

command = sys.argv.pop(1) if sys.argv[1:2] == ["apply"] else "run"
sys.argv[1:] = [command, "--address", "auto", *sys.argv[1:]]
main()
