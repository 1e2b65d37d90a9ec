PYTHON ?= python3
MODEL ?= examples/unet.onnxtxt
BIN := .venv/bin

# Or each process that a test starts compiles the source anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-floors

# Check MODEL, and print its shapes.
run: .venv/installed
	$(BIN)/inferlint check "$(MODEL)"
	$(BIN)/inferlint shapes "$(MODEL)"

test: .venv/installed-dev
	$(BIN)/pytest -n auto

# The tests of all that touches a dependency, with the lowest versions that are declared.
test-floors: .venv/floors/installed
	.venv/floors/bin/pytest -m 'not slow' tests/readers tests/fixes tests/render tests/test_library.py \
		tests/cli/test_check.py tests/cli/test_config.py tests/cli/test_fixtures.py tests/engine/test_walk.py

.venv/floors/installed: pyproject.toml | $(BIN)/pip
	$(PYTHON) -m venv .venv/floors
	.venv/floors/bin/pip install --quiet -e . hypothesis 'onnxruntime~=1.32.0' pytest
	.venv/floors/bin/pip install --quiet $$($(BIN)/python scripts/lowest_versions.py)
	@touch $@

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e '.[dev]'
	@touch $@ .venv/installed

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
		|| { echo "inferlint needs Python 3.11 or later: make PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv .venv
