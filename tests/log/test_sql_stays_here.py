"""Only `buffer/log/` knows the tables of a world file."""

import ast
import re
from pathlib import Path

import pytest

import fabulog

PACKAGE = Path(fabulog.__file__).parent
STATEMENT = re.compile(
    r"\b(SELECT\b.*\bFROM|INSERT\b.*\bINTO|UPDATE\b.*\bSET|DELETE FROM|PRAGMA|SAVEPOINT"
    r"|(CREATE|DROP|ALTER) (\w+ )?(TABLE|INDEX|VIEW))\b",
    re.DOTALL,
)
TAKES_SQL = re.compile(r"(^|[._])log\.(run|select|names|connection)$")


def sql_in(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant | ast.JoinedStr):
            found = STATEMENT.search(ast.unparse(node))
        elif isinstance(node, ast.Attribute):
            found = TAKES_SQL.search(ast.unparse(node))
        elif isinstance(node, ast.Import | ast.ImportFrom):
            found = re.search(r"\b(sqlite3|log\.schema)\b", ast.unparse(node))
        else:
            continue
        if found:
            yield node.lineno


def test_no_sql_outside_the_log():
    files = [file for file in PACKAGE.rglob("*.py") if PACKAGE / "log" not in file.parents]
    assert len(files) > 100
    assert [f"{file}:{n}" for file in files for n in sql_in(file.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    "source",
    [
        'sql = f"SELECT {column} FROM rows"',
        'write.log.select("seq = ?", [1])',
        "run = self._log.run",
        "import sqlite3",
        "from ..log.schema import POINTS",
    ],
)
def test_each_way_of_writing_sql_is_noticed(source):
    assert list(sql_in(source))
