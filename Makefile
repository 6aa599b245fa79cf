# Each target makes the virtual environment that it needs.

PYTHON ?= python3
RUN_ENV := .venv-run
DEV_ENV := .venv
DEV := $(DEV_ENV)/bin/python
VERSIONS := 3.10 3.11 3.12 3.13 3.14
FUZZ_SECONDS ?= 300
GRPCURL_ENV := .cache/grpcurl
PARSERS := binary text json proto protoscope framing checkpoint

.PHONY: run test lint test-all test-extras conformance fuzz bench limits vendor clean

run: $(RUN_ENV)/ready
	@$(RUN_ENV)/bin/python -m pywire convert examples/model.pb

test: $(DEV_ENV)/ready
	$(DEV) -m pytest

lint: $(DEV_ENV)/ready
	$(DEV) -m ruff check .
	$(DEV) -m ruff format --check .
	@# mypy cannot follow pywire/schemas.py, so it checks a copy that has schemas/ inside pywire/.
	@rm -rf .cache/typed/pywire && $(MAKE) -s vendor DEST=.cache/typed
	cd .cache/typed && ../../$(DEV) -m mypy --strict --config-file ../../pyproject.toml -p pywire

# The suite on every supported Python, with the tests that need Dask, node, grpcurl or a package index.
test-all: $(VERSIONS:%=test-on-%) test-extras

test-on-%: $(GRPCURL_ENV)/ready
	"$$(.ci/find-python $*)" -m venv .venv-$*
	.venv-$*/bin/python -m pip install -q -e '.[dev]' 'dask[distributed]' build
	PATH="$$PATH:$(CURDIR)/$(GRPCURL_ENV)/bin" \
	  .venv-$*/bin/python -m pytest -m 'heavy or not heavy' -k 'not an_extra_alone'

# Install each optional extra without the others, and run the examples on its page of the manual.
# These tests choose their own Python versions, so `test-on-%` leaves them out.
test-extras: $(DEV_ENV)/ready
	$(DEV) -m pip install -q build
	$(DEV) -m pytest -m heavy -k an_extra_alone tests/test_embedding.py

conformance: $(RUN_ENV)/ready
	PYTHONPATH="$(CURDIR)" tests/conformance/run "$(CURDIR)/$(RUN_ENV)/bin/python"

fuzz: $(DEV_ENV)/ready
	$(DEV) -m pip install -q atheris
	for parser in $(PARSERS); do $(DEV) -m tests.parsers $$parser $(FUZZ_SECONDS) || exit 1; done

# FILES names real binary TensorFlow files to measure on, in the place of the made ones.
bench: $(DEV_ENV)/ready
	$(DEV) -m pip install -q protobuf-py-pure==0.7.0 pure-protobuf==3.1.5 sentencepiece==0.2.3 \
	  ptars==0.0.25 protarrow==0.16.0 tfrecord==1.14.6
	$(DEV) -m benchmarks $(FILES) --only '$(ROWS)'

limits: $(DEV_ENV)/ready
	$(DEV) -m benchmarks.limits $(ROWS)

vendor:
	@test -n "$(DEST)" || { echo "usage: make vendor DEST=folder" >&2; exit 2; }
	@test ! -e "$(DEST)/pywire" || { echo "$(DEST)/pywire exists; remove it first" >&2; exit 2; }
	@mkdir -p "$(DEST)"
	cp -Rp pywire "$(DEST)/pywire"
	cp -Rp schemas "$(DEST)/pywire/schemas"
	@rm "$(DEST)/pywire/schemas.py"
	@find "$(DEST)/pywire" -name __pycache__ -prune -exec rm -r {} +

clean:
	rm -rf .venv .venv-* .cache build dist *.egg-info

# Printing a graph needs nothing but the standard library, so nothing is installed.
$(RUN_ENV)/ready:
	$(PYTHON) -m venv --without-pip $(RUN_ENV)
	@touch $@

$(DEV_ENV)/ready: setup.cfg
	$(PYTHON) -m venv $(DEV_ENV)
	$(DEV) -m pip install -q -e '.[dev]'
	@touch $@

# grpcurl comes from conda-forge, unless it is on PATH already.
$(GRPCURL_ENV)/ready:
	command -v grpcurl || micromamba create -q -y -p "$(CURDIR)/$(GRPCURL_ENV)" -c conda-forge grpcurl
	@mkdir -p $(@D) && touch $@
