PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
BARE ?= build/bare
DEMO := outputs/demo

.PHONY: install demo test test-wheel format docs

install: $(VENV)/.installed

$(VENV)/.installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@

demo: install
	$(BIN)/respell train experiment=demo out=$(DEMO)/normalizer overwrite=true
	$(BIN)/respell cluster experiment=demo out=$(DEMO)/variants

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

# What a user's `pip install` gives. Only torch is pinned, so that a CPU build of that version is taken if pip has one.
test-wheel:
	$(PYTHON) -m venv --clear $(BARE)
	$(BARE)/bin/python -m pip wheel --quiet --no-deps --wheel-dir $(BARE)/dist .
	$(BARE)/bin/python -m pip install --quiet $$(grep '^torch==' requirements.txt)
	$(BARE)/bin/python -m pip install --quiet $(BARE)/dist/respell-*.whl
	tests/packaging/try_installed.sh $(abspath $(BARE))/bin/respell

format: install
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

docs: install
	$(BIN)/python docs/make_api.py
