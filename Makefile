# Each target installs what it needs into VENV. book/reference/installing.md has the same without make.
VENV ?= .venv
BIN := $(VENV)/bin
# pyenv obeys .python-version, so if it lacks 3.14 the default Python is looked up from outside.
PYTHON ?= $(shell python3.14 -c "$(WHERE)" 2>/dev/null || (cd / && python3 -c "$(WHERE)"))
WHERE := import sys; print(sys.executable)
CPU_TORCH := --retries 0 --index-url https://download.pytorch.org/whl/cpu torch

.PHONY: book demo lab test quick lint gpu

book: $(VENV)/has-book
	$(BIN)/biospere book

demo: $(VENV)/has-core
	$(BIN)/biospere demo

lab: $(VENV)/has-lab
	$(BIN)/biospere lab

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

quick: $(VENV)/has-test
	$(BIN)/pytest -m "not slow"

lint: $(VENV)/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

gpu: $(VENV)/has-test
	$(BIN)/python benchmarks/gpu.py

# On Linux, PyPI's torch brings 3 GB of CUDA, which only an NVIDIA GPU can use.
$(VENV)/has-core: pyproject.toml
	test -x $(BIN)/pip || "$(PYTHON)" -m venv $(VENV)
	test "$$(uname)" != Linux || nvidia-smi -L >/dev/null 2>&1 \
		|| $(BIN)/pip install --quiet $(CPU_TORCH) 2>/dev/null \
		|| echo "The CPU build of torch cannot be fetched, so the full one is installed."
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/has-%: $(VENV)/has-core
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
