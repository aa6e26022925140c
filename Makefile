PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint storm cluster browser docs dist-check schema

demo: $(READY)
	$(BIN)/arena run tournaments/demo.yaml

test: $(READY)
	$(BIN)/pytest -q -n 2

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

storm cluster browser: $(READY)
	$(BIN)/pytest -q -m $@

docs: $(READY)
	$(BIN)/pytest -q -n 2 -m docs

dist-check: $(READY)
	$(BIN)/pytest -q -n 2 --dist loadgroup -m dist

schema: $(READY)
	$(BIN)/python -m arena.tournament.schema

$(READY): pyproject.toml CMakeLists.txt $(wildcard arena/games/native/*/*.cpp arena/games/native/*/*.h)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "arena needs Python 3.11 or newer: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev,cluster]'
	touch $@
