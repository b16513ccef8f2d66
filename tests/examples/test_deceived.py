from fabulog.examples.deceived import main


def test_only_the_one_who_missed_the_hiding_is_deceived(capsys):
    main([])
    said = "Tobin overhears Ben, who is not shown to know it: “We are alone?"
    assert [line[: len(said)] for line in capsys.readouterr().out.splitlines()] == [said]


def test_in_hamlet_it_is_hamlet(shared, capsys):
    main([str(shared / "data" / "hamlet.xml")])
    pairs = {line.partition(",")[0] for line in capsys.readouterr().out.splitlines()}
    assert pairs == {"King Claudius overhears Hamlet", "Polonius overhears Hamlet"}
