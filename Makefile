PYTHON ?= python3
VENV ?= .venv
PORT ?= 8000
CATALOG ?= cli/plateclick/starter_menu.jsonl
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt --editable

.PHONY: demo test lint install programs benchmark constraints

demo: $(VENV)/.installed
	$(BIN)/plateclick serve --demo --data-dir data --port $(PORT)

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest

lint: $(VENV)/.installed-dev node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx eslint

install: $(VENV)/.installed

# Installs the executables that some tests need and Debian lacks. Requires micromamba and Node.js 26.
# TypeScript is the newest that openapi-typescript accepts.
programs: | $(BIN)/pip
	micromamba create --quiet --yes --prefix $(abspath $(VENV))/programs --channel conda-forge actionlint docker-compose minio-server
	npm install --silent --prefix $(VENV)/typescript openapi-fetch@0.17.0 openapi-typescript@7.13.0 typescript@5.9.3

# About 40 minutes on two cores. It needs Chromium, PostgreSQL, Redis and `make programs`.
benchmark: $(VENV)/.installed-dev
	$(BIN)/python benchmarks/database.py
	$(BIN)/python benchmarks/engines.py rounds
	$(BIN)/python benchmarks/importing.py $(CATALOG)
	for mode in embedded services; do \
		for size in 300 10028 100000; do $(BIN)/python benchmarks/run.py $$mode $$size || exit; done; \
		$(BIN)/python benchmarks/run.py $$mode 300 --parts embedding --real-encoder || exit; \
		$(BIN)/python benchmarks/page.py --mode $$mode --quizzes 3 || exit; \
	done
	$(BIN)/python benchmarks/run.py embedded 100000 --parts quizzes,training

# Pins the installed versions, except torch's platform-specific packages, which torch selects.
constraints:
	$(BIN)/python -m pip list --format freeze --exclude plateclick --exclude pip \
		| grep -Ev '^(nvidia-|cuda-|triton=)' | sed 's/+.*//' > constraints.txt

node_modules: package.json package-lock.json
	npm ci --silent
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15))' \
		|| { echo "PlateClick needs Python 3.15 or newer. Name one: make $(MAKECMDGOALS) PYTHON=python3.15"; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	@touch $@ $(VENV)/.installed
