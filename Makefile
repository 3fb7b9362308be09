PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo dev test lint eval bench cassettes live

demo: $(VENV)/.base
	@$(BIN)/hall-toolkit ask --demo '各店の抽選人数は？'

dev: $(VENV)/.dev

test: dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# With a Gemini key, or MODEL=provider:name, this costs money and asks first; YES=1 does not ask.
eval: $(VENV)/.base
	@$(BIN)/python -m evaluation $(ARGS)

bench: dev
	$(BIN)/python -m benchmarks

# Records tests/cassettes/ again, from the simulators.
cassettes: dev
	$(BIN)/python -m pytest tests/test_cassettes.py --record-cassettes

# Calls the real services with your keys. It states its cost and asks first; YES=1 does not ask.
live: $(VENV)/.base
	@$(BIN)/python -m evaluation.live

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	@touch $@ $(VENV)/.base
