# Needs only Python 3.11 or later, pip and make. `make help` lists the targets.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOCAL := $(VENV)/installed-local
DEV := $(VENV)/installed-dev
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock --editable
# Lets any user mount a small disk to fill, where the system allows such namespaces.
OWN_MOUNTS = $(shell unshare -rm true 2>/dev/null && echo unshare -rm)
# `make all` runs these beside all other tests. Those that need no model come first, while it is compiled.
HALF := $(addprefix tests/streams/,adapter cluster command_line doctor local_kafka sending reading) \
	tests/models $(addprefix tests/streams/,commands evaluation web)

.PHONY: help all one-half other-half accuracy demo install test test-long check settings lock fuzz fuzz-http papers chaos soak outage bench

help: ## List the targets
	@grep -hE '^[a-z-]+:.*## ' Makefile | sed -E 's/:.*## /\t/' | expand -t 16

demo: $(LOCAL) ## Run Kafka, a worker and a stream; ARGS="events.csv" replays a file
	@exec $(BIN)/terec demo $(ARGS)

install: $(LOCAL) ## Put the terec command, with the local Kafka, in .venv/bin

test: $(DEV) ## Run the tests; ARGS are passed to pytest
	$(BIN)/pytest $(ARGS)

test-long: $(DEV) ## Three brokers, rolling restarts, and installing the wheel
	$(BIN)/pytest -m long $(ARGS)

check: $(DEV) ## Check style, types and the direction of imports
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Most tests wait for Kafka or use one core, so two at a time take little longer than one.
all: $(DEV) ## Check, and run the tests in two halves side by side
	@$(MAKE) --no-print-directory --jobs 2 --output-sync --keep-going one-half other-half

one-half: check
	$(BIN)/pytest --durations 10 $(HALF)

other-half: $(DEV)
	$(BIN)/pytest --durations 10 $(addprefix --ignore=,$(HALF))

settings: $(DEV) ## Write docs/settings.md from the code
	$(BIN)/python -m streams.command_line.reference > docs/settings.md

lock: $(DEV) ## Bring requirements.lock in line with pyproject.toml; ARGS=--upgrade renews it all
	$(BIN)/uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file requirements.lock $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("terec needs Python 3.11 or later: name one with make PYTHON=...")'
	$(PYTHON) -m venv $(VENV)

$(LOCAL): pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing terec into $(VENV), which takes a minute the first time."
	@$(INSTALL) '.[local]'
	@touch $@

$(DEV): pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing terec and its development tools into $(VENV)."
	@$(INSTALL) '.[local,baselines,dev]'
	@touch $@ $(LOCAL)

fuzz-http: $(DEV) ## Test the HTTP API against its spec with schemathesis, at length
	TEREC_TEST_EXAMPLES=400 $(BIN)/pytest tests/streams/web/test_openapi.py

fuzz: $(DEV) ## Fuzz the readers of records and files for five minutes; ARGS are passed to libFuzzer
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check atheris
	$(BIN)/python -m tests.streams.reading.fuzz -max_total_time=300 -max_len=4096 $(ARGS)

accuracy: $(DEV) ## Measure the tables of docs/accuracy.md again; DATA is the folder of streams
	$(BIN)/python -m benchmarks.accuracy $(DATA) $(ARGS)

papers: $(DEV) ## Print the figures of docs/papers.md again; DATA is the folder of streams
	$(BIN)/python -m benchmarks.tcam_claims $(DATA) $(ARGS)

chaos: $(DEV) ## Send millions of events to three workers through 100 faults; ARGS="--seed 2" varies it
	$(OWN_MOUNTS) $(BIN)/python -m tests.chaos.run $(ARGS)

soak: $(DEV) ## Watch memory and disk through ten million users
	$(BIN)/python -m benchmarks.soak $(ARGS)

outage: $(DEV) ## Watch a worker while its broker is slow, frozen, and gone for a simulated day
	$(BIN)/python -m benchmarks.outage

BENCHMARKS ?= throughput latency http_load scaling recovery agreement commands rank_and_learn tcam reading send
bench: $(DEV) ## Measure docs/measurements.md again; DATA is the folder of streams, BENCHMARKS picks some
	@test -d "$(DATA)" || { echo "Name the folder of streams: make bench DATA=dir (see docs/accuracy.md)."; exit 2; }
	@for name in $(BENCHMARKS); do echo "== $$name"; $(BIN)/python -m benchmarks.$$name $(DATA) || exit; done
