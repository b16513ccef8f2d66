"""Random stories, and a plain model of who believes what. It looks at everything at each moment."""

from itertools import combinations

PEOPLE = ["person:ada", "person:bo", "person:cy"]
PLACES = ["place:hall", "place:yard"]
BOXES = ["obj:box", "obj:jar"]
THINGS = ["obj:key", "obj:gem"]


def random_story(rng, length):
    """Items in story order, with one or two changes at each moment, on different things."""
    story = [(0, x, "in", rng.choice(PLACES), None) for x in (*PEOPLE, *BOXES)]
    for time in range(1, length):
        moment = {}
        for _ in range(rng.choice([1, 1, 2])):
            who, box, thing = rng.choice(PEOPLE), rng.choice(BOXES), rng.choice(THINGS)
            anywhere = rng.choice([*PLACES, *BOXES, *BOXES, *PEOPLE])
            change = rng.choice(
                [
                    *[(who, "in", rng.choice(PLACES), None)] * 4,
                    *[(thing, "in", anywhere, None)] * 5,
                    (box, "in", rng.choice([*PLACES, who]), None),
                    (box, "open", rng.random() < 0.5, None),
                    (thing, "color", rng.choice(["red", "blue"]), None),
                    (who, "hidden", rng.random() < 0.4, None),
                    (who, "conscious", rng.random() < 0.7, None),
                    *[(thing, "in", anywhere, who)] * 2,
                ]
            )
            moment[change[0]] = (time, *change)
        story += moment.values()
    names = "valid_from", "entity", "attribute", "value", "source"
    return [dict(zip(names, row, strict=True)) for row in story]


class Scene:
    def __init__(self, facts):
        self.facts = facts

    def is_clear(self, x):
        return x in PEOPLE or self.facts.get((x, "open")) is True

    def carriers(self, x):
        """The thing, the clear things around it, and then its room."""
        chain = [x]
        while (outer := self.facts.get((chain[-1], "in"))) and self.is_clear(outer):
            chain.append(outer)
        return chain, outer

    def is_aware(self, who):
        return self.facts.get((who, "conscious")) is not False and (who, "in") in self.facts

    def sees(self, who, x):
        (chain, room), own = self.carriers(x), self.carriers(who)[1]
        is_hidden = any(self.facts.get((each, "hidden")) for each in chain if each != who)
        return self.is_aware(who) and (x == own or (room == own and not is_hidden))

    def sees_into(self, who, x):
        return self.sees(who, x) and (x in PLACES or self.is_clear(x))

    def sees_otherwise(self, who, x, place):
        is_there = self.sees(who, x) and self.facts.get((x, "in")) == place
        return not is_there and (self.sees(who, x) or self.sees_into(who, place))


def beliefs(story, chain):
    """After each moment, what the first of `chain` thinks that the next thinks… is so.

    Each belief is its value and its teller, which is None for what was seen.
    """
    now, held = Scene({}), {}
    for time in sorted({item["valid_from"] for item in story}):
        items = [item for item in story if item["valid_from"] == time]
        done = {(i["entity"], i["attribute"]): i["value"] for i in items if not i["source"]}
        before, now = now, Scene(now.facts | done)
        if all(now.sees(outer, inner) for outer, inner in combinations(chain, 2)):
            said = [(i["source"], i["entity"], i["value"]) for i in items if i["source"]]
            held = _after(held, chain, before, now, said)
        yield time, held


def _after(held, chain, before, now, said):
    def watched(box):
        seen = all(now.sees(who, box) and before.sees(who, box) for who in chain)
        return box in BOXES and not now.is_clear(box) and seen

    def hears(who, speaker, x, place):
        is_near = now.is_aware(who) and now.carriers(who)[1] == now.carriers(speaker)[1]
        return is_near and not now.sees_otherwise(who, x, place)

    kept = {
        (x, key): (value, teller)
        for (x, key), (value, teller) in held.items()
        if key != "in"
        or not (
            all(now.sees_into(who, value) and now.sees_otherwise(who, x, value) for who in chain)
            or (before.facts.get((x, key)) == value != now.facts[x, key] and watched(value))
        )
    }
    for (x, key), value in now.facts.items():
        is_put = key == "in" and before.facts.get((x, key)) != value and watched(value)
        if is_put or all(now.sees(who, x) for who in chain):
            kept[x, key] = value, None
    for speaker, x, place in said:
        listeners = set(chain) - {speaker}
        if listeners and all(hears(who, speaker, x, place) for who in listeners):
            is_seen = all(now.sees(who, x) for who in listeners)
            if is_seen or kept.get((x, "in"), ("",))[0] != place:
                kept[x, "in"] = place, None if is_seen else speaker
    return kept
