PYTHON ?= $(shell command -v python3.11 || echo python3)
OLDEST ?= python3.11
NEWEST ?= python3.15
VENV ?= .venv
PINS ?= constraints.txt
BIN := $(VENV)/bin
PYODIDE := $(shell sed -n 's/^PYODIDE_VERSION = "\(.*\)"/\1/p' server/quietpick/server/app/downloads.py)

.PHONY: demo site test lint bench test-oldest test-newest test-minimum

demo: $(VENV)/demo
	$(BIN)/quietpick-server demo --dir .demo

site: .pyodide/$(PYODIDE) demo
	$(BIN)/quietpick-server publish .demo/films.qpk --site .demo/site --keys .demo/keys --app --runtime $<
	@echo "To try the app: $(BIN)/quietpick-server serve .demo/site"

.pyodide/%:
	@command -v npm >/dev/null || { echo "make site needs npm, to get Pyodide. Install it, then try again."; exit 1; }
	mkdir -p .pyodide
	cd .pyodide && tar xzf "$$(npm pack --silent pyodide@$*)" && rm pyodide-$*.tgz && mv package $*

# Hundreds of tests start a command, and each would otherwise compile the source anew.
# The tests fill the cores, so threads of linear algebra would only wait for one another.
test: $(VENV)/dev
	PYTHONDONTWRITEBYTECODE= OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --dist worksteal

lint: $(VENV)/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/bench

test-oldest:
	$(MAKE) test PYTHON=$(OLDEST) VENV=.venv-oldest

# The pins are for the oldest Python, so this takes the latest of each dependency.
test-newest:
	$(MAKE) .venv-newest/dev PYTHON=$(NEWEST) VENV=.venv-newest PINS=
	.venv-newest/bin/python -m pip install --quiet --no-deps dp-accounting absl-py attrs mpmath
	$(MAKE) test VENV=.venv-newest PINS=

test-minimum: .minimum.txt
	$(MAKE) test PYTHON=$(OLDEST) VENV=.venv-minimum PINS=$<

.minimum.txt: pyproject.toml
	sed -En 's/^ +"([a-z0-9.-]+)(\[[a-z]+\])?>=([0-9.]+).*/\1==\3/p' $< > $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# Each of these files marks an extra as installed.
$(VENV)/demo $(VENV)/dev $(VENV)/bench: pyproject.toml $(PINS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(PINS:%=--constraint %) --editable ".[$(@F)]"
	touch $@
