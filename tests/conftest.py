import gc
import os
import sys
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["support.proving"]

ROOT = Path(__file__).parent.parent

# Hundreds of tests start a process, and each would otherwise compile the whole package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

# Each process that imports NumPy would start a busy thread for every core.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

# Results must not depend on whether a model can be fetched. Tests of meaning ask for it by name.
os.environ["FABULOG_EMBEDDINGS"] = "off"

# A test process holds millions of objects, so searches for garbage must be rare.
gc.set_threshold(50_000, 10, 10)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # the modules and the tests themselves never become garbage


@pytest.fixture(scope="session")
def shared():
    """The folder of outside cases and data. Tests that need it skip without it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the outside cases and data are not here")
    return folder


@pytest.fixture(scope="session", autouse=True)
def _only_marked_rules_are_called():
    """Python may call a standard predicate only if its file marks it with `.entry`."""
    from fabulog.world import reasoner

    unchecked = reasoner._entry_point

    def checked(compiler, name):
        predicate = compiler.predicates[f"std.{name}"]
        is_look_up = predicate.span.source.name == "rules/log.dl"
        assert predicate.entry or is_look_up, f"mark {name} with .entry"
        return unchecked(compiler, name)

    with mock.patch.object(reasoner, "_entry_point", checked):
        yield


@pytest.fixture(scope="session", autouse=True)
def _private_folders(tmp_path_factory):
    """Keep caches and REPL history out of the home folder."""
    kept = os.environ.get("FABULOG_TEST_CACHE")  # saves compiling the rules in every run
    os.environ["FABULOG_CACHE"] = kept or str(tmp_path_factory.mktemp("cache"))
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))
