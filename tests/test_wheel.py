"""An editable install hides a file that pyproject.toml forgets. A wheel does not."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
INSTALLED_AS = {
    "buffer": "fabulog",
    "examples": "fabulog/examples",
    "grammar": "fabulog/grammar",
    "rules": "fabulog/rules",
}
LITTER = shutil.ignore_patterns("__pycache__", ".*", "*~", "*.world", "*.world-*")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the project, so that no earlier build can add files to the wheel."""
    copy = tmp_path_factory.mktemp("source")
    for folder in INSTALLED_AS:
        shutil.copytree(ROOT / folder, copy / folder, ignore=LITTER)
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, copy)
    return copy


@pytest.fixture(scope="module")
def wheel(source):
    # Calling the backend directly needs no build environment, and so no network.
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    done = subprocess.run([sys.executable, "-c", build], cwd=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as archive:
        yield archive


def test_the_wheel_holds_every_module_and_data_file(source, wheel):
    expected = {
        f"{package}/{file.relative_to(source / folder).as_posix()}"
        for folder, package in INSTALLED_AS.items()
        for file in (source / folder).rglob("*")
        if file.is_file()
    }
    packed = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert "fabulog/grammar/rules.lark" in packed
    assert packed == expected, "mend `packages` or `package-data` in pyproject.toml"


def test_the_wheel_installs_the_command(wheel):
    [entry_points] = [name for name in wheel.namelist() if name.endswith("entry_points.txt")]
    assert "fabulog = fabulog.cli:main" in wheel.read(entry_points).decode()
