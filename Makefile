PYTHON ?= python3
MODEL ?= examples/unet.onnxtxt
BIN := .venv/bin

.PHONY: run test

# Check MODEL, and print its shapes.
run: .venv/installed
	$(BIN)/inferlint check "$(MODEL)"
	$(BIN)/inferlint shapes "$(MODEL)"

test: .venv/installed-dev
	$(BIN)/pytest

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
