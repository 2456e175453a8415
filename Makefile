PYTHON ?= python3
PROFILE ?= paper
BIN := .venv/bin

.PHONY: book test test-site pdf lab bench lock

book: .venv/installed
	$(BIN)/csreplica book --profile $(PROFILE)

test: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

# Opens every page of the built book in Chromium, which must be on the PATH.
test-site: .venv/tools book
	$(BIN)/pytest tests/site/test_site.py

pdf: .venv/installed
	$(BIN)/csreplica book --profile $(PROFILE) --pdf

# The settings folder makes JupyterLab open the .py sources as notebooks.
lab: .venv/tools
	JUPYTER_CONFIG_PATH=$(CURDIR)/.jupyter $(BIN)/jupyter lab notebooks

# Gurobi is optional: without it the benchmarks use HiGHS alone.
bench: .venv/tools
	-$(BIN)/python -m pip install --quiet gurobipy
	$(BIN)/python -m pip install --quiet scikit-learn skglm
	$(BIN)/python benchmarks/run.py
	$(BIN)/python benchmarks/memory.py

# What the book needs, and no more.
.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps -e .
	touch $@

# And the tools for tests, grading, clusters and JupyterLab.
.venv/tools: .venv/installed requirements-dev.txt
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@

# One set of pins for every supported Python and platform.
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --fork-strategy fewest \
	--no-header --no-annotate pyproject.toml
lock: .venv/tools
	$(LOCK) --extra test -o requirements-dev.txt
	$(LOCK) --constraint requirements-dev.txt -o requirements.txt
