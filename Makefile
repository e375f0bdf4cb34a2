PYTHON ?= $(shell command -v python3.11 || echo python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint bench

demo: .venv/demo
	$(BIN)/quietpick-server demo --dir .demo

test: .venv/dev
	$(BIN)/pytest --numprocesses auto --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

# Each of these files marks an extra as installed.
.venv/demo .venv/dev .venv/bench: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[$(@F)]"
	touch $@

bench: .venv/bench
