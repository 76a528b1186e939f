PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode
ENGINE_TESTS ?= -q -n 2 --dist worksteal --ignore tests/app --ignore tests/test_docs.py

# The oldest (head) or newest (tail) Python from 3.11 on, among those on the PATH and pyenv's.
python = $$(for found in $$(which -a $(addprefix python3.,11 12 13 14 15)) \
	$$(ls -d "$$(pyenv root 2>/dev/null)"/versions/3.*/bin/python 2>/dev/null); do \
	"$$found" -c 'import sys; sys.version_info >= (3, 11) and print(sys.version_info[1], sys.executable)' 2>/dev/null; \
	done | sort -n | $(1) -n 1 | cut -d " " -f 2-)

.PHONY: run test test-versions test-lowest test-newest screenshots

run: .venv/.run
	$(BIN)/dstui

test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@# The other core compiles the oblique tree meanwhile, or both test processes would.
	$(BIN)/mypy & $(BIN)/python -c "from dstui.learners import oblique; oblique.compile_kernels()"; wait $$!
	$(BIN)/pytest -q -n 2 --dist worksteal

# The engine's tests on the lowest declared versions, and on the newest Python and packages.
test-versions: test-lowest test-newest

test-lowest: $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(call python,head) .venv-lowest
	$(INSTALL) --python .venv-lowest --resolution lowest-direct -e ".[dask]"
	$(INSTALL) --python .venv-lowest -e ".[test]"
	.venv-lowest/bin/pytest $(ENGINE_TESTS)

test-newest: $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(call python,tail) .venv-newest
	$(INSTALL) --python .venv-newest --upgrade -e ".[test]"
	.venv-newest/bin/pytest $(ENGINE_TESTS)

screenshots: .venv/.dev
	$(BIN)/python screenshots/make.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[dev]"
	touch $@ .venv/.run
