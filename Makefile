PYTHON ?= python3
BIN := .venv/bin

# The tests start Python hundreds of times.
unexport PYTHONDONTWRITEBYTECODE

OLDEST_RAY := $(shell sed -n 's/.*"ray>=\([0-9.]*\),.*/\1/p' pyproject.toml)

.PHONY: demo test test-oldest-ray lint

demo: .venv/installed
	$(BIN)/discmax run data -n 1-6 -o out/demo --workers 2
	$(BIN)/python -c "import pandas; print(pandas.read_parquet('out/demo/positions').pivot(index=['source', 'record'], columns='n', values='max_discs').to_string())"

test: .venv/installed
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

test-oldest-ray: .venv/installed .venv/ray-$(OLDEST_RAY)
	PYTHONPATH=$(CURDIR)/.venv/ray-$(OLDEST_RAY) $(BIN)/pytest tests/test_embedded_ray.py

.venv/ray-%: | .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --target $@ ray==$*

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
