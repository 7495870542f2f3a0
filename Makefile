PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

# Without bytecode, every command, worker and server that a test starts would compile hundreds of modules again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-firefox test-ray test-kubernetes lint bench docs animation

run: $(VENV)/.run
	$(BIN)/python -m engine dashboard $(ARGS)

test: $(VENV)/.test
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(ARGS)

FIREFOX ?= firefox-esr
test-firefox: $(VENV)/.test $(VENV)/.firefox
	PYTHONPATH=$(VENV)/firefox SCALESCOPE_BROWSER=$(FIREFOX) $(BIN)/python -m pytest tests/browser -m main_flow $(ARGS)

test-ray: $(VENV)/.test $(VENV)/.ray
	$(BIN)/python -m pytest tests/differential tests/ray_cluster $(ARGS)

test-kubernetes: $(VENV)/.test
	$(BIN)/python -m pytest tests/kubernetes_cluster $(ARGS)

lint: $(VENV)/.test $(VENV)/.lint node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run check

BENCHMARKS ?= speed dump kube_scheduler karpenter kueue own_shapes stack ray_decision answers fixes crowded_fixes sweep playback long_runs classroom neighbours watch
bench: $(VENV)/.test $(VENV)/.bench
	for name in $(BENCHMARKS); do $(BIN)/python -m tests.benchmarks.$$name || exit; done

docs: $(VENV)/.run
	$(BIN)/python -m docs.write_reference

animation: $(VENV)/.test
	$(BIN)/python -m tests.browser.animation

$(VENV)/.run: requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Scalescope needs Python 3.11 or later. Name one, as in: make run PYTHON=python3.12")'
	@echo 'Installing the libraries into $(VENV). This takes a minute or two, the first time only.'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet 'pip>=25.1' --requirement requirements.txt
	touch $@

$(VENV)/.test $(VENV)/.lint $(VENV)/.ray $(VENV)/.bench: $(VENV)/.%: $(VENV)/.run pyproject.toml
	$(BIN)/python -m pip install --quiet --group $*
	touch $@

# Firefox needs another release of Playwright than the other tests have, so it gets a folder of its own.
$(VENV)/.firefox: $(VENV)/.run pyproject.toml
	$(BIN)/python -m pip install --quiet --upgrade --target $(VENV)/firefox --group firefox
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
