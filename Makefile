PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# spaCy imports PyTorch wherever it finds it, at a cost of 200 MB and seconds, so that is kept apart.
NETWORK_VENV ?= .venv-network

# A file's tests share servers and trained models, so each file stays in one process.
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 8 --dist loadfile

.PHONY: run test test-all faults lint model network download bench wheel-check

# The first run downloads the encoder while it already serves.
run: $(VENV)/.installed-run
	$(BIN)/humaine-agent serve $(ARGS)

test: $(VENV)/.installed-test download
	$(PYTEST) -m "not slow" --hypothesis-profile quick $(ARGS)

test-all: $(VENV)/.installed-test download
	$(PYTEST) $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

faults: $(VENV)/.installed-test download
	SEEDS=$(or $(SEEDS),1-10000) $(BIN)/python -m pytest -s tests/agent/server/test_faults.py

model: $(VENV)/.installed-run
	$(BIN)/humaine-agent train --out nlu/default_model

network:
	$(MAKE) VENV=$(NETWORK_VENV) $(NETWORK_VENV)/.installed-network
	$(NETWORK_VENV)/bin/python -m training.network $(ARGS)

download: $(VENV)/.installed-run
	$(BIN)/humaine-agent download

bench: $(VENV)/.installed-dev download
	$(BIN)/python -m benchmarks

wheel-check: $(VENV)/.installed-dev
	$(BIN)/python .ci/check_wheel.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv $(VENV)

# Compiling only the modules that the agent imports, rather than every one installed, halves the wait.
$(VENV)/.installed-run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --disable-pip-version-check --no-compile -e .
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -c 'import agent.cli.serve, agent.seller.seller; \
		import agent.server.launch, agent.market.web, nlu.reader; \
		nlu.network.shipped.shipped_network.do_without(); nlu.reader.Reader.load()'
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --disable-pip-version-check -e ".[$*]"
	@touch $@
