PYTHON ?= python$(file < .python-version)
BIN := .venv/bin
INSTALL ?= $(BIN)/pip install

.PHONY: setup run test test-all test-faults quick test-paper test-gpu fuzz lint bench bench-gpu

setup: .venv/installed

run: setup
	$(BIN)/trackpipe demo

test: setup
	$(BIN)/pytest -m "not paper and not slow and not matrix" --numprocesses 3 --dist loadgroup

# With the demo, and further cases of the flow.
test-all: setup
	$(BIN)/pytest -m "not paper and not matrix" --numprocesses 2 --dist loadgroup

# Each fault on its own, on two nodes.
test-faults: setup
	$(BIN)/pytest -m matrix

# The tests that start no service.
quick: setup
	$(BIN)/pytest -m "not flow and not paper" --numprocesses 2

# Trains at the papers' sizes, for a few steps.
test-paper: setup
	$(BIN)/pytest -m paper

test-gpu: setup
	$(BIN)/pytest -m gpu

fuzz: setup
	HYPOTHESIS_PROFILE=fuzz $(BIN)/pytest tests/test_fuzz.py --numprocesses 2

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python -m benchmarks $(PARTS)

bench-gpu: setup
	$(BIN)/python -m benchmarks.gpu

.venv/pyvenv.cfg: .python-version
	@command -v $(PYTHON) >/dev/null || { echo "Install $(PYTHON), or name yours: make PYTHON=PATH"; exit 1; }
	$(PYTHON) -m venv --clear .venv

.venv/installed: pyproject.toml constraints.txt .venv/pyvenv.cfg
	@echo "Installing into .venv. This takes a few minutes."
	$(INSTALL) --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@
