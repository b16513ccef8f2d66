"""What a script prints, by pyDatalog and by fabulog."""

import ast

from pyDatalog import pyDatalog

from fabulog import Program


def peers_answers(script):
    pyDatalog.clear()
    for statement in ast.parse(script).body:
        match statement:
            case ast.Expr(ast.Call(ast.Name("print"), [query])):
                found = pyDatalog.ask(ast.unparse(query))
                yield set(found.answers) if found else set()
            case _:
                pyDatalog.load(ast.unparse(statement))


def answers(script, **options):
    program = Program(script, syntax="pydatalog", **options)
    model = program.solve()
    return [set(model.query(query).rows) for query in program.queries]
