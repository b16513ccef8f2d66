"""Fit the weights of the cues by which the reader links "he", "she" and descriptions.

    python -m benchmarks.pronouns FILE.jsonl

Each line has a `text` and its `mentions` as `[start, end, person, kind]`, as LitBank labels them.
The weights maximise the odds of all the candidates that are the right person, and are written to
rules/prose/reader/antecedent_weights.dl.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from fabulog.sources.books.documents.outline import book_of
from fabulog.sources.books.documents.plain import blocks_of
from fabulog.sources.books.reader.parsing import parse
from fabulog.sources.books.reader.story import Story

WEIGHTS = Path(__file__).parent.parent / "rules/prose/reader/antecedent_weights.dl"
HEADER = """\
% Written by benchmarks/pronouns.py, which fits these weights to 60 passages of LitBank (Bamman,
% Lewke and Mansoor; CC BY 4.0). A weight is the logarithm of what its cue multiplies the odds by.

"""
SHRINKAGE, STEPS, STEP_SIZE, LEAST_WEIGHT = 1.5, 300, 0.08, 0.05


def spans(words, text):
    """Find each token's characters, by its letters."""
    places = [n for n, letter in enumerate(text) if letter.isalnum()]
    letters, at, found = "".join(text[n].lower()[0] for n in places), 0, {}
    for token, word in sorted(words):
        own = "".join(filter(str.isalnum, word))
        if own and (start := letters.find(own, at)) >= 0:
            at = start + len(own)
            found[token] = places[start], places[at - 1] + 1
    return found


def labels(sample, places, tokens):
    """A labelled phrase belongs to the first token in it that no shorter phrase has."""
    found = {}
    for start, end, person, _ in sorted(sample["mentions"], key=lambda m: m[1] - m[0]):
        inside = [t for t in tokens if t in places and start < places[t][1] <= end + 1]
        if free := [t for t in inside if t not in found]:
            found[min(free)] = person
    return found


def choices(sample):
    """Yield each anaphor's candidates, as their cues and whether they are right."""
    story = Story(parse(book_of(blocks_of(sample["text"]))), {})
    model = story.model
    people = dict(model["settled_mention"])
    tokens = {t for t, _ in model["mention_form"]} | set(people)
    person = labels(sample, spans(story.ground.tables["word"], sample["text"]), tokens)
    for sex, who in model.query("agreed(lead, Sex, Who)").rows:
        votes = Counter(person[t] for t in people if people[t] == who and t in person)
        person[sex] = max(votes, key=votes.get, default=None)
    cues = defaultdict(lambda: defaultdict(list))
    for anaphor, mention, cue in model["link_cue"]:
        cues[anaphor][mention].append(cue)
    for anaphor, own in cues.items():
        right = {m for m in own if anaphor in person and person.get(m) == person[anaphor]}
        # The book's lead is a last resort.
        right = {m for m in right if not isinstance(m, str)} or right or {"new"}
        yield [(found, mention in right) for mention, found in own.items()]


def fit(examples):
    """Descend the gradient, with Adam's steps."""
    names = sorted({cue for example in examples for cues, _ in example for cue in cues})
    number = {cue: n for n, cue in enumerate(names)}
    candidates = [(n, *each) for n, example in enumerate(examples) for each in example]
    group, is_right = (np.array([each[n] for each in candidates]) for n in (0, 2))
    row, column = np.array([(n, number[c]) for n, each in enumerate(candidates) for c in each[1]]).T
    weights, mean, square = np.zeros((3, len(names)))
    for _ in range(STEPS):
        odds = np.exp(np.bincount(row, weights[column]))
        wanted = odds * is_right
        error = odds / np.bincount(group, odds)[group] - wanted / np.bincount(group, wanted)[group]
        gradient = np.bincount(column, error[row]) + SHRINKAGE * weights
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        weights -= STEP_SIZE * mean / (np.sqrt(square) + 1e-8)
    return dict(zip(names, weights.tolist(), strict=True))


def write(weights):
    kept = ((cue, weight) for cue, weight in weights.items() if abs(weight) >= LEAST_WEIGHT)
    lines = (f"cue_weight({json.dumps(cue)}, {weight:.2f}).\n" for cue, weight in kept)
    WEIGHTS.write_text(HEADER + "".join(lines), "utf-8")


def main(path):
    samples = map(json.loads, Path(path).read_text("utf-8").splitlines())
    write(fit([example for sample in samples for example in choices(sample)]))


if __name__ == "__main__":
    main(sys.argv[1])
