PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint storm cluster browser docs dist-check schema
.PHONY: sanitize bench weights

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

# A second environment that borrows the first one's packages and has its own native module.
SANITIZED := build/sanitize
PACKAGES := -c 'import sysconfig; print(sysconfig.get_path("purelib"))'
sanitize: $(READY)
	$(BIN)/python -m venv --without-pip $(SANITIZED)
	$(BIN)/python $(PACKAGES) > "$$($(SANITIZED)/bin/python $(PACKAGES))/borrowed.pth"
	$(SANITIZED)/bin/python -m pip install --quiet --no-build-isolation --no-deps --editable . \
		-C cmake.define.ARENA_SANITIZE=ON -C cmake.build-type=None -C build-dir=$(SANITIZED)/cmake
	ldd $(SANITIZED)/lib/*/site-packages/arena/games/native/_core*.so | grep libasan
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc CI=1 ARENA_PURE_PYTHON= \
		$(SANITIZED)/bin/python -m pytest -q -n 2 --capture=sys -k 'not Python' \
		tests/games/test_conformance.py tests/games/test_native.py tests/games/test_native_safety.py

bench: $(READY)
	$(BIN)/pip install --quiet --editable '.[bench]'
	$(BIN)/python benchmarks/rules.py
	$(BIN)/python benchmarks/runner.py
	$(BIN)/python benchmarks/store.py

# Trains the champion's networks afresh, in about 8 minutes. The files come out the same.
NATIVE := arena/games/native
WEIGHTS := bots/arena_bots/champion
weights:
	mkdir -p build
	$(CXX) -std=c++17 -O3 -march=native -ffp-contract=off -fno-math-errno -o build/train \
		$(NATIVE)/training/train.cpp $(NATIVE)/rules/*.cpp $(NATIVE)/search/*.cpp
	build/train swarm-3 150000 $(WEIGHTS)/swarm-3.weights
	build/train swarm-4 100000 $(WEIGHTS)/swarm-4.weights
	build/train cilchefor 50000 $(WEIGHTS)/cilchefor.weights

$(READY): pyproject.toml CMakeLists.txt $(wildcard arena/games/native/*/*.cpp arena/games/native/*/*.h)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "arena needs Python 3.11 or newer: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev,cluster]'
	touch $@
