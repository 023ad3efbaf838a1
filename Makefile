# Each target sets up what it needs, in .venv (the plain source) or .venv-bench (the wheel).

PYTHON ?= python3
EXAMPLE ?= examples/mbarrier.mlir
BIN := .venv/bin
SOURCES := $(shell find barrierc grammars -name '*.py' -o -name '*.lark')

.PHONY: run test lint format wheel bench clean

run: .venv/installed
	@$(BIN)/barrierc translate --to-llvmir $(EXAMPLE)

test: .venv/installed-test
	$(BIN)/pytest -q -n auto --maxprocesses 8 --dist worksteal
	$(BIN)/lit -sv $(LIT_FLAGS) tests/lit

lint: .venv/installed-lint .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

format: .venv/installed-lint
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

wheel: dist/built

# For example: make bench WORKLOADS='opt huge-*'
bench: .venv-bench/installed
	set -f; .venv-bench/bin/python -m benchmarks.run $(WORKLOADS)

clean:
	rm -rf .venv .venv-bench build dist *.egg-info

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	@touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install -q -e '.[$*]'
	@touch $@

dist/built: $(SOURCES) pyproject.toml setup.py | .venv/installed
	rm -rf dist
	$(BIN)/pip wheel -q --no-deps --wheel-dir dist .
	@touch $@

.venv-bench/installed: dist/built
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install -q --upgrade pip
	.venv-bench/bin/pip install -q --force-reinstall --no-deps dist/*.whl
	.venv-bench/bin/pip install -q "$$(echo dist/*.whl)[bench]"
	@touch $@
