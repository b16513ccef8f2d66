# Each target installs what it needs into .venv. `make test PYTHON=python3.13` picks the Python
# for a new .venv, and `make test ARGS="-k fold"` passes options to pytest.

VENV := .venv
BIN := $(VENV)/bin
NEW_ENOUGH := import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for name in python3 python python3.13 python3.12 python3.11; do \
	$$name -c '$(NEW_ENOUGH)' 2>/dev/null && echo $$name && break; done)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo pipeline test bench lint docs clean
.NOTPARALLEL:

demo: $(VENV)/has-fabulog
	@$(BIN)/fabulog demo

test: $(VENV)/has-test-tools pipeline
	$(BIN)/python -m pytest -n auto --dist worksteal --durations 10 $(ARGS)

# spaCy's English pipeline, from conda-forge or else from its makers. Without it, some tests skip.
pipeline: $(VENV)/has-test-tools
	@$(BIN)/python -c 'import en_core_web_sm' 2>/dev/null || { \
		micromamba create --yes --quiet --no-deps -c conda-forge -p $(abspath $(VENV))/conda \
			spacy-model-en_core_web_sm 2>/dev/null && \
		cp -R $$(find $(VENV)/conda -name 'en_core_web_sm' -o -name 'en_core_web_sm-*.dist-info') \
			"$$($(BIN)/python -c 'import site; print(site.getsitepackages()[0])')"; } || \
		$(BIN)/python -m spacy download en_core_web_sm --timeout 10 --retries 0 >/dev/null 2>&1 || \
		echo "spaCy's pipeline could not be installed, so the tests that parse prose will skip." >&2

bench: $(VENV)/has-bench-tools
	$(BIN)/python -m benchmarks $(ARGS)

lint: $(VENV)/has-lint-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/fabulog fmt --check rules
	$(BIN)/mypy buffer
	$(BIN)/lint-imports

docs: $(VENV)/has-fabulog
	$(BIN)/python -m fabulog.authoring.reference > docs/reference/predicates.md.part
	mv docs/reference/predicates.md.part docs/reference/predicates.md
	$(BIN)/python docs/reference/make_api.py > docs/reference/api.md.part
	mv docs/reference/api.md.part docs/reference/api.md

clean:
	rm -rf $(VENV) build dist *.egg-info .*_cache .hypothesis

# A stamp file is written only after its step succeeds, so an interrupted set-up is redone.
$(VENV)/has-pip:
	@"$(PYTHON)" -c '$(NEW_ENOUGH)' 2>/dev/null || { \
		echo "fabulog needs Python 3.11 or newer. Name one: make PYTHON=/path/to/python" >&2; exit 1; }
	"$(PYTHON)" -m venv $(VENV)
	@touch $@

$(VENV)/has-fabulog: pyproject.toml constraints.txt $(VENV)/has-pip
	$(INSTALL) -e .
	@touch $@

$(VENV)/has-%-tools: pyproject.toml constraints.txt $(VENV)/has-pip
	$(INSTALL) -e ".[$*]"
	@touch $@ $(VENV)/has-fabulog
