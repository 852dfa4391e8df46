# Every target sets up what it needs, from Python 3.11+, Node 20.19+ and make. `make` lists them.

PORT ?= 8000
PYTHON ?= $(firstword $(shell for name in python3 python python3.14 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done) python3)

BIN := .venv/bin
UV := .tools/bin/uv
INSTALL := $(UV) pip install --quiet --python $(BIN)/python
NPM := cd frontend && npm run --silent
# Compiling every installed module takes a minute of CPU time, so CI and the tools for development leave it to
# the first import. Every later process must find that done.
unexport PYTHONDONTWRITEBYTECODE

# Each of these files stands for a finished step, which make repeats when its inputs are newer.
APP := .venv/.app-installed
DEV := .venv/.dev-installed
PACKAGES := frontend/node_modules/.installed
PEER := .tools/peer/.installed
WEB := backend/pd_arena/web/index.html
# For programs that would otherwise build the web app again.
BUILT_WEB := PD_ARENA_BUILT_WEB="$(CURDIR)/$(dir $(WEB))"
# With the folders, whose times show that a file was removed.
WEB_SOURCES := $(shell find frontend/src frontend/public ! -name '* *' ! -name '.*') \
	frontend/index.html frontend/vite.config.ts frontend/tsconfig.json

MAKEFLAGS += --no-print-directory
.DELETE_ON_ERROR:
.PHONY: help run install test check format lock package bench axelrod integration
.PHONY: ready ready-to-develop test-python test-web test-browser has-python has-node

help:
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-11s %s\n", $$1, $$2 }' Makefile

run: ## Serve the app. Another port: make run PORT=8080
	@$(MAKE) -j2 ready
	@exec $(BIN)/pd-arena serve --port $(PORT)

install: ## Only set up, leaving .venv/bin/pd-arena and the tools for development
	@$(MAKE) -j2 ready-to-develop

# Each suite keeps two cores busy. Run together they take longer, since a test that waits longer polls more.
test: install ## Run the web, browser and Python tests
	@$(MAKE) --keep-going test-web test-browser test-python

check: install ## Check style, types, layers and the generated API client
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(NPM) lint
	$(NPM) typecheck
	$(NPM) api:check

format: install ## Format all the code
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	$(NPM) format

lock: $(UV) ## Bring requirements.lock in line with pyproject.toml. Newest versions: make lock UPGRADE=1
	$(UV) pip compile --quiet pyproject.toml --extra parquet --group dev --universal --python-version 3.11 \
		--no-annotate --custom-compile-command 'make lock' --output-file requirements.lock $(if $(UPGRADE),--upgrade)

package: $(UV) $(WEB) ## Build dist/, and try the wheel and a git install outside the checkout
	rm -rf dist
	$(BUILT_WEB) $(UV) build --quiet --python $(PYTHON)
	$(PYTHON) .ci/try_installs.py --uv $(UV) dist/*.whl

bench: install $(PEER) ## Measure speed, beside Axelrod. Only some: make bench BENCH='NAME NAME'
	cd backend && PEER_PYTHON="$(CURDIR)/.tools/peer/bin/python" ../$(BIN)/python -m benchmarks $(BENCH)

axelrod: $(PEER) ## Test Axelrod's strategies here against that library's own results
	$(UV) pip install --quiet --python .tools/peer/bin/python --editable . pytest pytest-asyncio pytest-timeout
	.tools/peer/bin/python -m pytest -q --timeout 1800 -W default backend/benchmarks/test_axelrod.py

integration: install ## Call real models, with your keys and at your cost: make integration MODELS='NAME NAME'
	$(BIN)/pytest -s -v backend/integration --models '$(MODELS)'

ready: $(APP) $(WEB)
	@:

ready-to-develop: $(DEV) ready
	@:

# Many tests wait for a server or a timer, so three at once keep two cores busy.
test-python:
	$(BIN)/pytest -q -n 3 --dist worksteal

test-web:
	$(NPM) test

test-browser:
	export $(BUILT_WEB) && $(NPM) e2e

has-python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "PD Arena needs Python 3.11 or newer, and found $$($(PYTHON) --version 2>&1 | grep ^Python || echo none)." \
			"Install it, or name it: make run PYTHON=/path/to/python" >&2; exit 1; }

has-node:
	@node -e 'const [a, b] = process.versions.node.split("."); process.exit(+(a * 1000 + +b < 20019))' 2>/dev/null || { \
		echo "PD Arena needs Node 20.19 or newer, and found $$(node --version 2>/dev/null || echo none)." \
			"Install it from nodejs.org." >&2; exit 1; }

# The uv that is installed, or else a copy of our own. Debian's Python may have only one of venv and pip.
$(UV):
	@$(MAKE) has-python
	@rm -rf .tools && mkdir -p .tools/bin
	@if uv --version >/dev/null 2>&1; then ln -s "$$(command -v uv)" $@; \
	elif $(PYTHON) -m venv .tools >/dev/null 2>&1; then .tools/bin/python -m pip install --quiet uv; \
	elif $(PYTHON) -m pip --version >/dev/null 2>&1; then rm -rf .tools && $(PYTHON) -m pip install --quiet --target .tools uv; \
	else echo "This Python has neither venv nor pip. Install uv, or on Debian: apt install python3-venv" >&2; exit 1; fi

$(BIN)/python: | $(UV)
	@$(MAKE) has-python
	@$(UV) venv --quiet --allow-existing --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')" .venv

$(APP): pyproject.toml requirements.lock | $(UV) $(BIN)/python
	@echo "Installing the Python packages"
	@$(INSTALL) $(if $(CI),,--compile-bytecode) --constraint requirements.lock --editable '.[parquet]'
	@touch $@

$(DEV): $(APP) | $(UV)
	@echo "Installing the tools for development"
	@$(INSTALL) --requirement requirements.lock
	@touch $@

$(PEER): | $(UV) $(BIN)/python
	@echo "Installing Axelrod in an environment of its own"
	@$(UV) venv --quiet --allow-existing --python $(BIN)/python .tools/peer
	@$(UV) pip install --quiet --python .tools/peer/bin/python --compile-bytecode axelrod==4.13.1
	@touch $@

$(PACKAGES): frontend/package.json frontend/package-lock.json
	@$(MAKE) has-node
	@echo "Installing the web app's packages"
	@cd frontend && npm ci --include=dev --no-audit --no-fund --prefer-offline --loglevel=error
	@touch $@

$(WEB): $(PACKAGES) $(WEB_SOURCES)
	@echo "Building the web app"
	@export PD_ARENA_WEB_DIR= NODE_ENV=production && $(NPM) build -- --logLevel warn
