"""Marks the tests that need spaCy's English pipeline."""

import os
from importlib.util import find_spec

import pytest

_MISSING = not (find_spec("spacy") and find_spec("en_core_web_sm"))
# CI sets this, so that a pipeline that failed to install is a failure and no skip.
needs_spacy = pytest.mark.skipif(
    _MISSING and not os.environ.get("FABULOG_NEEDS_SPACY"), reason="en_core_web_sm is not installed"
)
