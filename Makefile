PYTHON ?= python3
BIN := .venv/bin
# The tests start hundreds of Python processes, which should not each compile their imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint install lock

demo: install
	$(BIN)/glyphtune demo

# Two workers take a file at a time, in the order that tests/conftest.py gives.
test: install
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: .venv/.installed

.venv/.installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c requirements.lock -e '.[test,lint]'
	touch $@

# Needs uv.
lock:
	uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header \
		--no-annotate pyproject.toml -o requirements.lock
