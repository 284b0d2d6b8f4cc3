PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

.PHONY: install demo test test-quick lint docs bench

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

node_modules/installed: package.json package-lock.json
	npm ci --no-audit --no-fund
	touch $@

demo: install
	$(BIN)/gaplens demo

test: install
	$(PYTEST)

test-quick: install
	$(PYTEST) -m "not audit"

lint: install node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/sqlfluff lint dbt
	node_modules/.bin/biome lint --error-on-warnings
	node_modules/.bin/tsc

docs: install
	$(BIN)/mkdocs build --strict

bench: install
	$(BIN)/python -m benchmarks.throughput
	$(BIN)/python -m benchmarks.fidelity
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.report
