#!/bin/sh
# setup.sh PYTHON_VERSION [PACKAGE...]
# Installs this copy of glyphtune into ~/glyphtune-env. Every `ray up` runs it again, by then with
# that environment active.
set -eu
version=$1
shift
project=$(dirname "$0")/..
lock=$project/requirements.lock
environment=$HOME/glyphtune-env
tools=$HOME/.glyphtune-uv

# uv fetches the given Python, whichever the machine has.
[ -x "$tools/bin/pip" ] || python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --constraint "$lock" uv
if [ "$("$environment/bin/python" --version 2>&1)" != "Python $version" ]; then
  "$tools/bin/uv" venv --quiet --clear --python "$version" "$environment"
fi
"$tools/bin/uv" pip install --quiet --python "$environment" --constraint "$lock" \
  --editable "$project" pip "$@"

# Ray runs whichever `ray` and `python` an interactive shell finds.
grep -qs glyphtune-env ~/.bashrc || printf '\n. ~/glyphtune-env/bin/activate\n' >>~/.bashrc
