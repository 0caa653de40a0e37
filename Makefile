# Each target sets up what it needs in .venv. Only Python 3.11+ and make must be there.
PYTHON ?= python3
BIN := .venv/bin
# What pip is given to install PyTorch, such as a version, or the index of its CPU build.
TORCH ?= torch
KERNEL_TESTS := tests/auditing tests/learn tests/network tests/parser tests/tagger tests/segment tests/words tests/model tests/released \
	tests/classify/test_learners.py tests/corpus/text/test_kernels.py

.PHONY: demo test lint docs test-slow test-neural test-bounds test-arm test-wheel test-git test-lowest clean

demo: .venv/installed
	$(BIN)/parsuite demo

test: .venv/installed-test .venv/installed-server .venv/installed-spacy .venv/installed-tables
	$(BIN)/python -m pytest

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-docs
	$(BIN)/mkdocs build --strict

test-slow: .venv/installed-test .venv/installed-server .venv/installed-spacy .venv/installed-tables
	$(BIN)/python -m pytest -m slow

# PyTorch gets an environment of its own, so that the other tests run without it. Its threads must not spin
# while they wait, as CI runs other tests beside these.
test-neural: build/neural/installed
	OMP_WAIT_POLICY=passive build/neural/bin/python -m pytest --numprocesses=0 tests/neural tests/released/test_files.py -k 'neural or transformer'

# One process, as the time goes to compiling.
test-bounds: .venv/installed-test
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m pytest --numprocesses=0 --ignore tests/model/test_real_text.py \
		--ignore tests/model/test_interface.py $(KERNEL_TESTS)

# It needs qemu-user and binutils-aarch64-linux-gnu, as Debian names them.
test-arm: .venv/installed-test
	$(BIN)/python -m pytest --numprocesses=0 -m arm tests/network

test-wheel: .venv/installed
	rm -rf dist
	$(BIN)/python -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir dist .
	PYTHON=$(PYTHON) tests/installed_demo.sh file://$$(echo $(CURDIR)/dist/*.whl)

test-git:
	PYTHON=$(PYTHON) tests/installed_demo.sh git+file://$(CURDIR)

test-lowest:
	$(PYTHON) -m venv --clear build/lowest
	grep -oE '"[a-z][^" ]*>=[0-9.]+"' pyproject.toml | sed -E 's/"|\[.*\]//g; s/>=/==/' > build/lowest/pins.txt
	build/lowest/bin/python -m pip install --quiet --constraint build/lowest/pins.txt --editable '.[test,server,spacy,tables]'
	build/lowest/bin/python -m pytest
	build/lowest/bin/python -m pip install --quiet --constraint build/lowest/pins.txt --editable '.[neural]'
	OMP_WAIT_POLICY=passive build/lowest/bin/python -m pytest --numprocesses=0 tests/neural

clean:
	rm -rf .venv build demo-output dist

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "parsuite needs Python 3.11 or later. Name one with: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

build/neural/installed: pyproject.toml
	$(PYTHON) -m venv build/neural
	build/neural/bin/python -m pip install --quiet --disable-pip-version-check $(TORCH)
	build/neural/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[test,neural]'
	touch $@

.venv/installed-%: .venv/installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
