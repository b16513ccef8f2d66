"""Small files that stand for a great deal, and empty ones that would withdraw a great deal."""

import zipfile

import pytest

from fabulog import BadFile, World
from fabulog.formats import import_files
from support.commands import fabulog

HEADER = "entity,attribute,value\n"


@pytest.mark.parametrize("left", ["", "\ufeff", " \r\n"])
def test_sync_refuses_an_empty_file_but_not_a_bare_header(tmp_path, left):
    sheet, path = tmp_path / "a.csv", tmp_path / "w.world"
    sheet.write_text(f"{HEADER}obj:key,in,place:hall\n")
    assert fabulog("import", path, sheet).status == 0
    for text, status, places in [(left, 2, ["place:hall"]), (HEADER, 0, [])]:
        sheet.write_text(text, encoding="utf-8")
        assert fabulog("import", path, sheet, "--sync").status == status
        with World(path) as world:
            assert world.locate("obj:key") == places


def test_a_vast_empty_merged_range_costs_nothing(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["entity", "attribute", "value"])
    book.active.append(["obj:key", "in", "place:hall"])
    book.save(tmp_path / "plain.xlsx")
    merged = b'</sheetData><mergeCells count="1"><mergeCell ref="E1:H1048576"/></mergeCells>'
    with (
        zipfile.ZipFile(tmp_path / "plain.xlsx") as plain,
        zipfile.ZipFile(tmp_path / "a.xlsx", "w") as out,
    ):
        for name in plain.namelist():
            out.writestr(name, plain.read(name).replace(b"</sheetData>", merged))
    import_files(world := World(), [tmp_path / "a.xlsx"])
    assert world.locate("obj:key") == ["place:hall"]


def test_an_anchor_may_be_reused_but_not_without_end(tmp_path):
    def reusing(times):
        first = f"- {{entity: x:a, attribute: note, value: &big {list(range(2000))}}}\n"
        again = (f"- {{entity: x:n{n}, attribute: note, value: *big}}\n" for n in range(times))
        (tmp_path / "a.yaml").write_text(first + "".join(again))
        import_files(world := World(), [tmp_path / "a.yaml"])
        return world

    assert reusing(3).head == 4
    with pytest.raises(BadFile, match=r"a\.yaml:\d+: by here its anchors"):
        reusing(1000)


def test_gigabytes_of_nothing_are_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as sparse:
        sparse.truncate(3 << 30)
    with pytest.raises(BadFile, match="NUL bytes"):
        import_files(World(), [tmp_path / "a.csv"])
