import pytest

from fabulog import World
from fabulog.formats import import_files


@pytest.fixture
def world(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with World("story.world") as opened:
        yield opened


@pytest.fixture
def load(world, tmp_path):
    def load(rows, name="plot.csv", header="Who,Property,Value,From", **options):
        text = f"{header}\n{rows}\n" if name.endswith(".csv") else rows
        (tmp_path / name).write_text(text, "utf-8")
        return import_files(world, name, **options)

    return load
