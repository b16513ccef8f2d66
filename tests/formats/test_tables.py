import csv
import io
import json
import re
import subprocess
import sys
import zipfile
from datetime import date, datetime, time

import pytest

from fabulog import FabulogError, Rejected, World
from fabulog.formats import open_world, trial_import
from fabulog.sources.tables.relations import read_relations

HEADER = ["entity", "attribute", "value", "valid_from"]
ROWS = [
    ["person:zoë", "in", "place:café", "2031-05-02"],
    ["person:zoë", "code", "007", "2031-05-20"],
    ["person:zoë", "weight", 61.5, "2031-05-20"],
    ["person:zoë", "says", 'a, "b";\nc', "2031-06-03"],
    ["person:zoë", "alive", True, "2031-06-03"],
]
ITEMS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def said(facts):
    return [(f.entity, f.attribute, repr(f.value), f.value_type, f.valid_from) for f in facts]


@pytest.fixture
def load(tmp_path):
    def load(content, name="t.csv", **options):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if type(content) is str else content)
        with trial_import(tmp_path / "none.world", tmp_path / name, **options) as trial:
            load.warnings = "\n".join(trial.imported.warnings)
            return trial.written

    return load


@pytest.fixture
def clean(load):
    return said(load(json.dumps(ITEMS), "clean.json"))


def text_of(rows, separator=","):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8-sig", "\r\n"), ("cp1252", "\r"), ("utf-16", "\n")]
)
def test_a_messy_table_is_the_clean_one(load, clean, separator, encoding, end):
    header = ["Valid From", " VALUE", "Property", "Who", "Notes"]
    rows = [
        [f"{date.fromisoformat(t):%d/%m/%Y}", "61,5" if v == 61.5 else v, a, e, "check"]
        for e, a, v, t in ROWS
    ]
    text = text_of([["My plot, draft; 2"], [], header, *rows[:2], [""] * 5, *rows[2:]], separator)
    for start in ("", f"sep={separator}\n"):
        assert said(load((start + text).replace("\n", end).encode(encoding))) == clean
        assert "Notes is left out" in load.warnings


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["1,234", "2,5"], {}, [1.234, 2.5]),
        (["1,234", "2.5"], {}, [1234, 2.5]),
        (["1.234", "1.234,5"], {}, [1234, 1234.5]),
        (["1,234", "3,4"], {"decimal": "point"}, [1234, "3,4"]),
        (["no", "12:30", "1.2.10", '="42"', "[1]"], {}, ["no", "12:30", "1.2.10", "42", [1]]),
        (["02/05/2031", "05/13/2031"], {}, ["2031-02-05", "2031-05-13"]),
        (["02/05/2031", "2nd May 1887"], {"dates": "day-first"}, ["2031-05-02", "1887-05-02"]),
        (["02/05/31"], {"dates": "%d/%m/%y"}, ["2031-05-02"]),
    ],
)
def test_a_column_decides_its_cells(load, cells, options, values):
    rows = [["obj:a", f"x{n}", cell] for n, cell in enumerate(cells)]
    assert [fact.value for fact in load(text_of([HEADER, *rows]), **options)] == values


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('obj:a,x,"1,234"', r"t\.csv:2, value.*--decimal"),
        ('obj:a,x,"a\nb"\nobj:a,x,1,02/05/2031', r"t\.csv:4, valid_from.*--dates"),
        ("obj:a,x,1,13/05/2031\nobj:a,x,1,05/13/2031", "all alike"),
        ("obj:a,x,1,13/05/31", "century"),
        ("obj:a,x,1,31/02/2031", "not a time"),
        ("obj:a,x,#REF!\nobj:a,,1", r"(?s):2, value.*:3, attribute"),
        ("obj:a,x,1,2,3", "column 5, which has no header"),
        ('obj:a,x,"open\nobj:b,x,1', r"t\.csv:2.*quotes"),
    ],
)
def test_a_doubt_names_its_row_and_cause(load, text, complaint):
    with pytest.raises(FabulogError, match=complaint):
        load(f"{','.join(HEADER)}\n{text}")


def test_an_unknown_column_cannot_be_skipped_unawares(load):
    text = "entity,attribute,value,Book\nobj:a,x,1,3"
    with pytest.raises(Rejected, match=r"'Book'.*--column"):
        load(text, on_error="skip")
    assert load(text, columns={"book": "told_at"})[0].told_at == 3
    assert load(text, columns={"Book": "ignore"})[0].told_at is None


@pytest.mark.parametrize(
    ("text", "saved", "named"),
    [("Москва", "cp1251", None), ("à", "cp1252", None), ("Łódź", "cp1250", "cp1250")],
)
def test_a_code_page_is_found_or_named(load, text, saved, named):
    data = f"entity,attribute,value\nobj:a,x,{text}".encode(saved)
    assert load(data, encoding=named)[0].value == text
    with pytest.raises(FabulogError, match=r":2.*--encoding"):
        load(data, encoding="utf-8")


def test_a_workbook(load, clean, tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    first, second = book.active, book.create_sheet("More")
    book.create_sheet("Ideas").append(["a twist"])
    for row in (["Plot"], HEADER, [*ROWS[0][:3], date(2031, 5, 2)]):
        first.append(row)
    first.append([None, "code", 7, datetime(2031, 5, 20)])
    first["C4"].number_format = "000"
    first.merge_cells("A1:D1")
    first.merge_cells("A3:A4")
    for row in (HEADER, *ROWS[2:], ["obj:clock", "shows", time(12, 30)]):
        second.append(row)
    book.save(tmp_path / "t.xlsx")
    assert said(load(None, "t.xlsx")) == [
        *clean,
        ("obj:clock", "shows", "'12:30'", "literal", None),
    ]
    assert "Ideas is left out" in load.warnings
    second["C2"] = "=60+1.5"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(Rejected, match=r"\[More\]:2.*C2 was saved without being computed"):
        load(None, "t.xlsx")
    with (
        zipfile.ZipFile(tmp_path / "t.xlsx") as old,
        zipfile.ZipFile(tmp_path / "u.xlsx", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, re.sub(rb"<v ?/>|<v></v>", b"<v>61.5</v>", old.read(name)))
    assert said(load(None, "u.xlsx"))[:5] == clean
    with pytest.raises(FabulogError, match="as a workbook"):
        load("words", "t.xlsx")


def test_yaml_reinterprets_nothing(load):
    words = ["no", "007", "12:30", "2031-05-02", "0x1F", "1_000", "'5'", "5", "true", "[on, 1.5]"]
    lines = [f"- {{<<: *a, Attribute: x{n}, value: {word}}}" for n, word in enumerate(words)]
    facts = load("\n".join(["- &a {Who: 'obj:a', Attribute: y, value: 1}", *lines]), "t.yaml")
    assert [fact.value for fact in facts[1:]] == [*words[:6], "5", 5, True, ["on", 1.5]]
    assert {fact.value_type for fact in facts} == {"literal"}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("- value: !!python/name:os.getcwd ''", "tag"),
        ("- value: 1\n  value: 2", "twice"),
        ("- &a [*a]", "holds itself"),
        ("- a: b\n\t- c", r"t\.yaml:2"),
        ("frame: public\nitems: []", "no effect"),
        ("- {entity: A, attribute: x, value: 1, colour: 2}", "colour"),
    ],
)
def test_bad_yaml(load, text, complaint):
    with pytest.raises(FabulogError, match=complaint):
        load(text, "t.yaml")


def test_a_dataframe():
    pd = pytest.importorskip("pandas")
    table = pd.DataFrame(
        {
            "Who": ["Ada", None, "Ada", "Ada"],
            "Attribute": ["age", None, "code", "mood"],
            "Value": [36.0, None, "42", pd.NA],
            "Valid From": pd.to_datetime(["1970-01-02", None, None, None]),
            "Chapter": [1.0, None, None, None],
            "confidence": pd.Series([0.1, None, None, None], dtype="float32"),
        }
    ).set_index("Who")
    world = World()
    with pytest.raises(Rejected, match="item 3, value") as refusal:
        world.ingest_structured(table)
    assert (refusal.value.problems[0].item, world.head) == (3, 0)
    for _ in range(2):
        receipt = world.ingest_structured(table, on_error="skip", key="k")
        assert (receipt.ids, receipt.rejected[0].item, world.head) == (["a:1", "a:2"], 3, 3)
    fact = world.state("thing:ada", "age").fact
    assert (repr(fact.value), fact.valid_from, fact.told_at) == ("36", 86400, 1)
    assert (fact.confidence, world.state("thing:ada", "code").value) == (0.1, "42")
    with pytest.raises(Rejected, match="not an id"):
        world.ingest_structured([{"entity": "Ada", "attribute": "age", "value": 1}])


def test_reading_a_table_needs_no_pandas(tmp_path):
    (tmp_path / "t.csv").write_text(text_of([HEADER, *ROWS]), encoding="utf-8")
    with open_world(tmp_path / "t.csv") as world:
        assert world.locate("person:zoë") == ["place:café"]
    code = (
        "import sys; from fabulog.formats import open_world; "
        "open_world('t.csv').ingest_structured([]); sys.exit('pandas' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_the_facts_of_a_program_may_have_decimal_commas(tmp_path):
    (tmp_path / "cost.csv").write_text("sep=;\nwhat;price\n007;1.200,25\n1,2;1.200\n")
    tables = read_relations(tmp_path, {"cost": ["what", "price"]})
    assert tables == {"cost": [("007", 1200.25), ("1,2", 1200)]}


def test_yes_and_no_are_booleans_only_for_alive(load):
    rows = ["person:a,Alive,No,", "person:b,alive,yes,", "person:c,alive,no,literal"]
    written = load("\n".join(["entity,attribute,value,type", *rows, "person:a,says,no,"]))
    assert [fact.value for fact in written] == [False, True, "no", "no"]


@pytest.mark.parametrize("day", ["1888-01-02", "2 Jan 1888"])
@pytest.mark.parametrize("number", [3, 1887.5, 45000])
def test_a_number_among_dates_is_not_taken_for_seconds(load, day, number):
    def moods(first):
        return text_of([HEADER, ["person:a", "mood", "x", first], ["person:a", "mood", "y", day]])

    with pytest.raises(Rejected, match=f"t.csv:2, valid_from: {number} is a number among dates"):
        load(moods(number))
    assert [fact.valid_from for fact in load(moods(0))] == [None, -2587593600]


def test_yaml_keyed_by_character_is_shown_the_shape_of_a_fact(load):
    with pytest.raises(Rejected, match=r"t.yaml:1.*has no entity.*\{entity: Ada"):
        load("Ada:\n  location: Hall\n", "t.yaml")
