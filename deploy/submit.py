"""ray submit CLUSTER.yaml deploy/submit.py -- STUDY.toml [OPTIONS]

Ray uploads this one file and runs it on the head node, so STUDY.toml is a path there.
"""

import sys

from search.cli import main

sys.argv[1:] = ["run", "--address", "auto", *sys.argv[1:]]
main()
