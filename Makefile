PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
OLDEST := $(VENV)/oldest
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
INSTALL := $(PIP_INSTALL)

# Where kaligen must install without a compiler.
PYTHONS := 3.11 3.12 3.13 3.14
PLATFORMS := x86_64-pc-windows-msvc aarch64-apple-darwin x86_64-manylinux_2_28 aarch64-manylinux_2_28

.PHONY: demo test test-bounds kernels-bounds test-twin test-oldest wheels lint gate bench

demo: $(VENV)/.installed
	$(BIN)/kaligen simulate easy normal hard master --count 200 --games 30

test: $(VENV)/.installed-test
	$(BIN)/python -m pytest -n auto --dist worksteal -ra

# The tests with every index checked, as CI runs them. The kernels are compiled anew for it.
test-bounds:
	NUMBA_BOUNDSCHECK=1 $(MAKE) test

# Compile the kernels that most of those tests need. Otherwise each test worker compiles them.
kernels-bounds: $(VENV)/.installed
	NUMBA_BOUNDSCHECK=1 $(BIN)/kaligen simulate normal --count 2 --games 2 --no-solve --no-plots \
		--out $(VENV)/first-run --force >/dev/null

# The engine against its naive twin, on the kernels that users get.
test-twin: $(VENV)/.installed-test
	NUMBA_BOUNDSCHECK=0 $(BIN)/python -m pytest -q tests/engine/test_against_naive.py

# The tests again, with each direct dependency at the lowest version that pyproject.toml allows.
test-oldest: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(OLDEST)
	$(BIN)/uv pip install --quiet --python $(OLDEST) --resolution lowest-direct --editable '.[test]'
	$(OLDEST)/bin/python -m pytest -n auto --dist worksteal -ra

wheels: | $(BIN)/uv
	@for platform in $(PLATFORMS); do for python in $(PYTHONS); do \
		echo "Resolving from wheels for $$platform, Python $$python"; \
		$(BIN)/uv pip compile --quiet pyproject.toml --extra gym --extra cluster --only-binary :all: \
			--python $(BIN)/python --python-version $$python --python-platform $$platform >/dev/null || exit 1; \
	done; done

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

gate: $(VENV)/.installed
	$(BIN)/kaligen check configs/balance.yaml

bench: $(VENV)/.installed-test
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.waits

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "kaligen needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(BIN)/uv: | $(BIN)/pip
	$(PIP_INSTALL) uv

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable '.[$*]'
	@touch $@ $(VENV)/.installed
