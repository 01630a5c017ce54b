# Each target makes the environment that it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: book demo lab test lint

book: .venv/has-book
	$(BIN)/biospere book

demo: .venv/has-core
	$(BIN)/biospere demo

# Earlier copies are kept, since they may hold a reader's work.
lab: .venv/has-lab
	mkdir -p _build/lab
	for source in notebooks/*.py; do copy=_build/lab/$$(basename $$source .py).ipynb; \
		test -e $$copy || $(BIN)/jupytext --quiet --to ipynb --output $$copy $$source; done
	$(BIN)/jupyter lab _build/lab

test: lint
	$(BIN)/pytest

lint: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/has-core: pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet torch==2.13.0 --editable .
	touch $@

.venv/has-%: .venv/has-core
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
