PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
PLAYABLE := .venv/.playable
# The tests start thousands of Python processes, and each would compile arena anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint slow storm contest cluster browser docs dist-check schema
.PHONY: sanitize bench weights

demo: $(PLAYABLE)
	$(BIN)/arena run tournaments/demo.yaml

test: $(READY)
	$(BIN)/pytest -q -n 2

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Firefox takes the tests of focus, history and layout, where browsers differ most.
IN_FIREFOX := keyboard or by_accident or standings_sort or charts_forf or the_list or long_names
browser: $(READY)
	$(BIN)/pytest -q -n 2 -m browser
	BROWSER_TESTS=firefox $(BIN)/pytest -q -n 2 -m browser tests/web/browser -k "$(IN_FIREFOX)"

slow storm cluster docs: $(READY)
	$(BIN)/pytest -q -n 2 -m $@

contest dist-check: $(READY)
	$(BIN)/pytest -q -n 2 --dist loadgroup -m $(@:-check=)

schema: $(READY)
	$(BIN)/python -m arena.config.model > arena/tournament/schema.json

# A second environment that borrows the first one's packages and has its own native modules.
SANITIZED := build/sanitize
PACKAGES := -c 'import sysconfig; print(sysconfig.get_path("purelib"))'
sanitize: $(READY)
	$(BIN)/python -m venv --without-pip $(SANITIZED)
	$(BIN)/python $(PACKAGES) > "$$($(SANITIZED)/bin/python $(PACKAGES))/borrowed.pth"
	$(SANITIZED)/bin/python -m pip install --quiet --no-build-isolation --no-deps --editable . \
		-C cmake.define.ARENA_SANITIZE=ON -C cmake.build-type=None -C build-dir=$(SANITIZED)/cmake
	ldd $(SANITIZED)/lib/*/site-packages/arena/games/native/_core*.so | grep libasan
	ldd $(SANITIZED)/lib/*/site-packages/arena_bots/champion/_search*.so | grep libasan
	LD_PRELOAD="$$($(CXX) -print-file-name=libasan.so) $$($(CXX) -print-file-name=libstdc++.so)" \
		ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc CI=1 ARENA_PURE_PYTHON= \
		$(SANITIZED)/bin/python -m pytest -q -n 2 --capture=sys -m '' -k 'not Python' \
		tests/games/test_conformance.py tests/games/test_native.py tests/games/test_native_safety.py

bench: $(READY)
	$(BIN)/pip install --quiet --editable '.[bench]'
	status=0; for name in rules runner waiting sandbox store ladder tuning openings learning watch analysis starter contest training; do \
		$(BIN)/python benchmarks/$$name.py || status=1; \
	done; exit $$status

# Trains the champion's networks afresh, in about 8 minutes. The files come out the same.
NATIVE := arena/games/native
CHAMPION := bots/arena_bots/champion
weights:
	mkdir -p build
	$(CXX) -std=c++17 -O3 -march=native -ffp-contract=off -fno-math-errno -o build/train \
		-I $(NATIVE) $(NATIVE)/rules/*.cpp \
		$(CHAMPION)/native/train.cpp $(CHAMPION)/native/*_evaluator.cpp
	build/train swarm-3 150000 $(CHAMPION)/swarm-3.weights
	build/train swarm-4 100000 $(CHAMPION)/swarm-4.weights
	build/train cilchefor 50000 $(CHAMPION)/cilchefor.weights

$(PLAYABLE): INSTALLED := .
$(READY): INSTALLED := .[dev,cluster,openspiel,rl]
$(PLAYABLE) $(READY): pyproject.toml CMakeLists.txt $(wildcard $(NATIVE)/*/*.cpp $(NATIVE)/*/*.h $(CHAMPION)/native/*)
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "arena needs Python 3.11 or newer: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '$(INSTALLED)'
	touch $@ $(PLAYABLE)
