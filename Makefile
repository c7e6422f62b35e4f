PYTHON ?= python3
BIN := .venv/bin

# The tests start Python hundreds of times.
unexport PYTHONDONTWRITEBYTECODE

# The oldest release that pyproject.toml allows of each library that users are likely to have.
FLOORS := $(shell sed -nE 's/^    "(ray|matplotlib|numpy|pandas|pyarrow|rich|typer|webencodings)>=([0-9.]+).*/\1==\2/p' pyproject.toml)
ON_THE_FLOORS := compute/test_embedded_ray job/test_run api/test_solve api/test_solve_many commands/test_solve \
	commands/test_resume inputs/test_table_files inputs/test_reading_choices migrations/test_stored_formats \
	tables/test_schema verify/test_verify views/test_views kinds/test_wipe_out test_cli test_process

.PHONY: demo test test-slow test-floors lint

demo: .venv/product
	$(BIN)/discmax run data -n 1-6 -o out/demo --workers 2
	$(BIN)/python -c "import pandas; print(pandas.read_parquet('out/demo/positions').pivot(index=['source', 'record'], columns='n', values='max_discs').to_string())"

# Each worker takes a whole file or class, in the order that tests/conftest.py gives them.
SPREAD := --numprocesses 3 --dist loadscope --no-loadscope-reorder

test: .venv/tools
	$(BIN)/pytest $(SPREAD) -m 'not slow'

# In one network namespace for them all, the S3 tests need not each start a pytest in their own.
test-slow: .venv/tools
	$(BIN)/python -m tests.support.isolation $(BIN)/pytest $(SPREAD) -m slow

test-floors: .venv/tools .venv/floors
	PYTHONPATH=$(CURDIR)/.venv/floors $(BIN)/pytest --numprocesses 2 --dist loadfile $(ON_THE_FLOORS:%=tests/pipeline/%.py)

lint: .venv/tools node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	node_modules/.bin/biome check --error-on-warnings
	node_modules/.bin/tsc

INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

.venv/tools: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/product

node_modules: package.json
	npm install --silent --no-package-lock --no-audit
	touch $@

.venv/floors: pyproject.toml | $(BIN)/pip
	rm -rf $@
	$(INSTALL) --no-deps --target $@ $(FLOORS) pytz tzdata
