"""After any edits, a synced world answers as a fresh import of the same files does."""

import copy
import csv
import json
import os
import random
import re
from pathlib import Path

import pytest

from fabulog import FabulogError, World
from fabulog.formats import import_files

SEEDS = range(int(os.environ.get("SYNC_SEEDS", "8")))
PEOPLE = ["Ada", "Ada Quill", "Bo", "BO", "Cy", "Doc", "Eve"]
PLACES = ["Mill", "Inn", "the Inn", "Yard"]
CHAPTERS = [
    ["1", "2", "3", "4"],
    ["Prologue", "Chapter 1", "2", "Chapter 2", "Chapter 3"],
    ["The Storm", "Wreck", "Aftermath"],
]
TIMES = [["1", "2", "3"], ["1811-05-01", "1811-05-02", "May 1811", "1812"], [""]]
GOALS = ["state(E, A, V)", "conflicted(E, A)"]


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class Story:
    """Some files, as lists of rows, that are edited at random."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.chapters, self.times = rng.choice(CHAPTERS), rng.choice(TIMES)
        makers = {"cast.csv": self.person, "scenes.csv": self.scene, "facts.csv": self.fact}
        makers |= {"more.yaml": self.fact, "ids.jsonl": self.item}
        if seed % 6 == 5:
            makers = {"cast.csv": self.person, "play.fountain": self.speech}
        names = rng.sample(sorted(makers), rng.randint(1, min(3, len(makers))))
        self.makers = {name: makers[name] for name in names}
        self.files = {name: [makers[name]() for _ in range(rng.randint(2, 5))] for name in names}

    def person(self):
        pick = self.rng.choice
        return {"Character": pick(PEOPLE), "Eyes": pick(["grey", "blue"]),
                "Nicknames": pick(["", "", "Doc"]), "Mother": pick(["", "Eve"])}  # fmt: skip

    def scene(self):
        pick = self.rng.choice
        return {"Chapter": pick(self.chapters), "Title": pick(["Fight", "Feast", "Vigil", "Hunt"]),
                "Date": pick(self.times), "Location": pick(PLACES),
                "Characters": ", ".join(self.rng.sample(PEOPLE, 2)),
                "Dies": pick(["", "", "", "Cy"])}  # fmt: skip

    def fact(self):
        pick = self.rng.choice
        who, attribute, value = pick([
            (pick(PEOPLE), "location", pick(PLACES)), (pick(PEOPLE), "kind", "person"),
            (pick(PEOPLE), "trusts", pick(PEOPLE)), ("Bo", "same_as", "Cy"), ("Cy", "name", "Cy"),
            ("attr:trusts", "arity", "set_valued"),
            *[("Bo", "mood", pick(["calm", "cross", "sly"]))] * 5,
        ])  # fmt: skip
        return {"entity": who, "attribute": attribute, "value": value, "from": pick(self.times),
                "until": pick(["", "", "", self.times[-1]]), "chapter": pick(self.chapters),
                "source": pick(["", "", "", "Eve"]), "frame": pick(["", "", "", "knows: Cy"]),
                "correction": pick(["", "", "yes"]) if attribute == "mood" else ""}  # fmt: skip

    def item(self):
        pick = self.rng.choice
        gold = {"attribute": "gold", "value": pick([5, 7]), "fold_policy": "accrue"}
        mood = {"attribute": "mood", "value": pick(["calm", "glad"])}
        said = pick([gold, gold | {"value_type": "delta"}, mood, mood | {"correction": True},
                     mood | {"aliases": ["Bobo"], "same_as": "person:cy"}])  # fmt: skip
        return {"entity": "person:bo", "told_at": pick([1, 2, 3]), **said}

    def speech(self):
        pick = self.rng.choice
        return {"where": pick(PLACES), "who": pick(PEOPLE), "words": pick(["Go.", "Stay here."])}

    def edit(self):
        rng, name = self.rng, self.rng.choice(sorted(self.files))
        rows, new = self.files[name], self.makers[name]()
        how = rng.choice(["add", "delete", "cell", "move"] * 3 + ["shuffle", "empty", "rename"])
        if how == "add" or not rows:
            rows.insert(rng.randint(0, len(rows)), new)
        elif how == "delete":
            rows.pop(rng.randrange(len(rows)))
        elif how == "cell":
            field = rng.choice(sorted(new.keys() - {"entity", "attribute", "value"}))
            rng.choice(rows)[field] = new[field]
        elif how == "move":
            alike = [n for n in self.files if self.makers[n] == self.makers[name]]
            self.files[rng.choice(alike)].insert(0, rows.pop(rng.randrange(len(rows))))
        elif how == "shuffle":
            rng.shuffle(rows)
        elif how == "empty":
            rows.clear()
        else:
            rows[:] = json.loads(json.dumps(rows).replace(*rng.sample(PEOPLE, 2)))

    def save(self):
        for name, rows in self.files.items():
            with open(name, "w", encoding="utf-8", newline="") as file:
                if name.endswith(".csv"):
                    table = csv.DictWriter(file, list(Story(0).like(self.makers[name])))
                    table.writeheader()
                    table.writerows(rows)
                elif name.endswith(".fountain"):
                    for row in rows:
                        file.write("INT. {} - DAY\n\n{}\n".format(row["where"], row["who"]).upper())
                        file.write(f"{row['words']}\n\n")
                elif name.endswith(".yaml"):
                    json.dump([{k: v for k, v in row.items() if v} for row in rows], file)
                else:
                    file.write("\n".join(map(json.dumps, rows)) or "[]")

    def like(self, maker):
        return getattr(self, maker.__name__)()

    def fresh(self, edits):
        """Make edits that leave the files sound, and return a new world of them."""
        before = copy.deepcopy(self.files)
        for attempt in range(200):
            for _ in range(edits + attempt // 3):
                self.edit()
            self.save()
            world = World()
            try:
                import_files(world, list(self.files))
            except FabulogError:
                self.files = copy.deepcopy(before)
            else:
                return world
        raise AssertionError("no sound edit was found")


def answers(world, story):
    found = {}

    def note(label, read, *arguments, **limits):
        try:
            text = str(read(*arguments, **limits))
        except FabulogError as error:
            text = str(error)
        if label == "check":  # evidence is listed by row number
            text = "\n".join(sorted(text.splitlines()))
        found[label, *arguments, *limits.items()] = re.sub(r"\ba:\d+", "a:N", text)

    def rows(goal, **limits):
        return world.query(goal, **limits).rows

    for told in [None, *story.chapters]:
        for time in [None, *filter(None, story.times)]:
            for goal in GOALS:
                note("query", rows, goal, told_as_of=told, as_of=time)
        note("mind", rows, GOALS[0], told_as_of=told, frame="knows:person:cy")
        for read in (world.entities, world.events, world.check):
            note(read.__name__, read, told_as_of=told)
        note("snapshot", world.snapshot, ("person:bo", "thing:bo", "person:ada"), told_as_of=told)
    for id, name in rows("state(E, name, N)"):
        for told in (None, 1) if id.startswith("person:") else ():
            if rows(f"state({id}, name, N)", told_as_of=told):
                note("ask", world.ask, f"where is {name}", told_as_of=told)
    return found


@pytest.mark.parametrize("seed", SEEDS)
def test_a_synced_world_answers_as_a_fresh_import(seed):
    story = Story(seed)
    world, names = story.fresh(0), list(story.files)
    for _ in range(3):
        before = {name: Path(name).read_bytes() for name in names}
        fresh = story.fresh(story.rng.randint(1, 3))
        edited = [name for name in names if Path(name).read_bytes() != before[name]]
        alone = story.rng.random() < 0.6
        for paths in story.rng.sample(edited, len(edited)) if alone else [names]:
            try:
                import_files(world, paths, sync=True)
            except FabulogError:  # this edit is sound only beside that of another file
                assert edited[1:]
                import_files(world, edited, sync=True)
        expected = answers(fresh, story)
        for read, text in answers(world, story).items():
            assert text == expected[read], (read, story.files)
        head = world.head
        assert import_files(world, story.rng.choice([names, *names]), sync=True).head == head
