PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup run test quick lint bench

setup: .venv/installed

run: setup
	$(BIN)/trackpipe demo

test: setup
	$(BIN)/pytest

# The tests that start no service.
quick: setup
	$(BIN)/pytest -m "not flow"

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python -m benchmarks

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	@echo "Installing into .venv. This takes a few minutes."
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@
