PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
OLDEST := $(VENV)/oldest
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
INSTALL := $(PIP_INSTALL)

.PHONY: demo test test-bounds test-oldest lint gate bench

demo: $(VENV)/.installed
	$(BIN)/kaligen simulate easy normal hard master --count 200 --games 30

test: $(VENV)/.installed-test
	$(BIN)/python -m pytest -n auto --dist worksteal -ra

# The tests with every index checked, as CI runs them. The kernels are compiled anew for it.
test-bounds:
	NUMBA_BOUNDSCHECK=1 $(MAKE) test

# The tests again, with each direct dependency at the lowest version that pyproject.toml allows.
test-oldest: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(OLDEST)
	$(BIN)/uv pip install --quiet --python $(OLDEST) --resolution lowest-direct --editable '.[test]'
	$(OLDEST)/bin/python -m pytest -n auto --dist worksteal -ra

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
