PYTHON ?= python3
# What `make bench` compares this checkout with: a git ref, or a folder.
AGAINST ?= HEAD
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

.PHONY: install demo test test-quick lint docs bench

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@ .venv/installed-for-demo

# Without the tools for tests. `make install` also leaves this mark.
.venv/installed-for-demo: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

node_modules/installed: package.json package-lock.json
	npm ci --no-audit --no-fund
	touch $@

demo: .venv/installed-for-demo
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
	$(BIN)/python -m benchmarks.side_by_side $(AGAINST)
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.by_group
	$(BIN)/python -m benchmarks.slices_cost
	$(BIN)/python -m benchmarks.probabilities
	$(BIN)/python -m benchmarks.detection
	$(BIN)/python -m benchmarks.regression --only speed
	$(BIN)/python -m benchmarks.segmentation
	$(BIN)/python -m benchmarks.open_answers --only speed
	$(BIN)/python -m benchmarks.conditions_cost
	$(BIN)/python -m benchmarks.report
