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

from fabulog.engine.session import collector_paused
from fabulog.sources.books.documents.outline import book_of
from fabulog.sources.books.documents.plain import blocks_of
from fabulog.sources.books.reader.grounding import Section, ground
from fabulog.sources.books.reader.name_tokens import Given, Lexicon, NameFinder
from fabulog.sources.books.reader.parsing import parse
from fabulog.sources.books.reader.program import listed_words, reader

WEIGHTS = Path(__file__).parent.parent / "rules/prose/reader/antecedent_weights.dl"
HEADER = """\
% Written by benchmarks/pronouns.py, which fits these weights to 60 passages of LitBank (Bamman,
% Lewke and Mansoor; CC BY 4.0). A weight is the logarithm of what its cue multiplies the odds by.

"""
STEPS, STEP_SIZE, LEAST_WEIGHT = 200, 0.1, 0.03
# By cross-validation. A passage's pronouns share their roots, so they say far less of those cues.
SHRINKAGE = {"link_cue": 2, "root_cue": 10}


def solved(text):
    """Return the reader's model of a text, and where each token ends in it."""
    parsed = parse(book_of(blocks_of(text)))
    lexicon = Lexicon(*map(listed_words, ("title", "person_noun", "whole_date")))
    found = ground(
        Section(0, parsed.stretches), parsed, NameFinder(parsed.stretches, (), lexicon, Given())
    )
    tokens = found.tables["paragraph"]
    ends = {t: parsed.paragraphs[n].offset(found.spans[t][1] - 1) + 1 for t, n in tokens}
    return reader().solve(found.tables), ends


def labels(sample, ends):
    """A labelled phrase belongs to the first token in it that no shorter phrase has."""
    found = {}
    for start, end, person, _ in sorted(sample["mentions"], key=lambda m: m[1] - m[0]):
        inside = [t for t, at in ends.items() if start < at <= end + 1]
        if free := [t for t in inside if t not in found]:
            found[min(free)] = person
    return found


@collector_paused()
def choices(sample, predicate):
    """Return each anaphor's options, as their cues and whether they are right."""
    model, ends = solved(sample["text"])
    tokens = {t for t, _ in model["mention_form"]} | {t for t, _ in model["settled_mention"]}
    person = labels(sample, {token: ends[token] for token in tokens})
    # A root that stands for all of someone's mentions is whoever most of them are.
    votes = defaultdict(Counter)
    for token, root in model["pooled"]:
        votes[root].update([person[token]] if token in person else [])
    voted = {t: max(sorted(votes[r]), key=votes[r].get, default=None) for t, r in model["pooled"]}
    cues = defaultdict(lambda: defaultdict(list))
    for anaphor, option, cue in sorted(model[predicate], key=repr):
        cues[anaphor][option].append(cue)
    found = []
    for anaphor, own in cues.items():
        label = person.get(anaphor, "nobody")
        same = {o for o in own if o != anaphor and label == person.get(o, voted.get(o))}
        if predicate == "link_cue":  # the book's lead is a last resort
            right = {o for o in same if not isinstance(o, str)} or same or {"new"}
        else:  # a name is better than a description of its bearer, and that than nobody
            same = {o for o in own if label == voted.get(o)}
            right = {o for o in same if (o, "named") in model["root_kind"]}
            right = right or same - {anaphor} or same
        if right:
            found.append([(cues, option in right) for option, cues in own.items()])
    return found


def fit(examples, shrinkage):
    """Descend the gradient, with Adam's steps."""
    names = sorted({cue for example in examples for cues, _ in example for cue in cues})
    number = {cue: n for n, cue in enumerate(names)}
    candidates = [(n, *each) for n, example in enumerate(examples) for each in example]
    group, is_right = (np.array([each[n] for each in candidates]) for n in (0, 2))
    row, column = np.array([(n, number[c]) for n, each in enumerate(candidates) for c in each[1]]).T
    weights, mean, square = np.zeros((3, len(names)))
    for step in range(STEPS):
        odds = np.exp(np.bincount(row, weights[column]))
        wanted = odds * is_right
        error = odds / np.bincount(group, odds)[group] - wanted / np.bincount(group, wanted)[group]
        gradient = np.bincount(column, error[row]) + shrinkage * weights
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        weights -= STEP_SIZE * (1 - step / STEPS) * mean / (np.sqrt(square) + 1e-8)
    return dict(zip(names, weights.tolist(), strict=True))


def write(weights):
    kept = ((cue, weight) for cue, weight in weights.items() if abs(weight) >= LEAST_WEIGHT)
    lines = (f"cue_weight({json.dumps(cue)}, {weight:.2f}).\n" for cue, weight in kept)
    WEIGHTS.write_text(HEADER + "".join(lines), "utf-8")
    reader.cache_clear()


def main(path):
    samples = [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]
    weights = {}
    for (
        predicate,
        shrinkage,
    ) in SHRINKAGE.items():  # the second's cues depend on the first's weights
        examples = [example for sample in samples for example in choices(sample, predicate)]
        weights |= fit(examples, shrinkage)
        write(weights)


if __name__ == "__main__":
    main(sys.argv[1])
