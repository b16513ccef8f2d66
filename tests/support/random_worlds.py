"""Seeded small worlds. Each write goes to a real world, and to a plain log for the oracle."""

from fabulog import Rejected
from support.oracle import Row

IDS = ["x:a", "x:b", "x:c", "x:d", "x:e"]
FRAMES = ["canon", "knows:x:a", "knows:x:b"]
TIMES = [0, 1, 2, 2.5, 3, 4]
VALUES = {
    "in": IDS, "held_by": IDS, "aboard": IDS, "same_as": IDS, "aka": IDS, "friend": IDS,
    "connects_to": IDS, "leads_to": IDS, "door": IDS,
    "kind": ["cat", "dog"],
    "mood": ["calm", "sad", 1, 1.0, "1", True],
    "age": [1, 2, 3, {"gt": 2}, {"gte": 2}, {"lt": 2}, {"approx": 3}, {"gte": 1, "lte": 2}],
    "gold": [0.1, 0.2, 5, -1],
    "score": [1, 2, 3],
}  # fmt: skip
DECLARATIONS = {
    "aboard": ("relation_family", ["containment", "containment", "none"]),
    "door": ("relation_family", ["lateral", "lateral", "none"]),
    "friend": ("arity", ["set_valued", "functional"]),
    "mood": ("durability", ["fixed", "changing"]),
    "score": ("fold_policy", ["accrue", "last_write"]),
}


class Story:
    def __init__(self, rng):
        self.rng, self.log, self.refused = rng, [], []
        # Few attributes, so that rows meet on the same key.
        self.attributes = rng.sample(sorted(VALUES), rng.randint(1, 3))
        self.attributes += rng.choice([[], ["in"], ["same_as"], ["in", "in", "same_as"]])
        self.frames = FRAMES[: rng.randint(1, 3)]

    def sometimes(self, chance, **choices):
        rng = self.rng
        return {name: rng.choice(among) for name, among in choices.items() if rng.random() < chance}

    def keep(self, receipt, **fields):
        self.log.append(Row(int(receipt.ids[0][2:]), **fields))

    def write(self, world):
        if not self.log:
            return self.declare(world, "gold", "fold_policy", "accrue")
        steps = [self.state, self.end, self.retract, self.redeclare, self.claim]
        try:
            self.rng.choices(steps, [14, 3, 1, 1, 5])[0](world)
        except Rejected:  # a cycle, or a passage to itself
            assert world.head == self.log[-1].seq

    def declare(self, world, name, what, value):
        receipt = world.declare(name, **{what: value})
        self.keep(receipt, entity=f"attr:{name}", attribute=what, value=value)

    def redeclare(self, world):
        for name in sorted(DECLARATIONS.keys() & set(self.attributes)):
            what, values = DECLARATIONS[name]
            self.declare(world, name, what, self.rng.choice(values))

    def state(self, world):
        rng = self.rng
        attribute = rng.choice(self.attributes)
        pool = IDS if VALUES[attribute] is IDS else IDS[:2]
        item = {"entity": rng.choice(pool), "attribute": attribute}
        item["value"] = rng.choice([v for v in VALUES[attribute] if v != item["entity"]])
        item["frame"] = rng.choice(["canon", *self.frames])
        item |= self.sometimes(0.3, source=IDS[2:], told_at=[1, 2, 3])
        item |= self.sometimes(0.3, status=["observed", "inferred", "assumed"])
        if rng.random() < 0.85:
            item["valid_from"] = start = rng.choice(TIMES)
            item |= self.sometimes(0.2, valid_to=[start + 1, start + 2])
        if attribute == "gold" and rng.random() < 0.6:
            item["value_type"] = "delta"
        elif attribute not in ("same_as", "aka") and rng.random() < 0.08:
            policy = rng.choice(["deny", "invent_under_canon"])
            item |= {"value_type": "unresolved", "value": {"policy": policy}}
        timeless = {} if "valid_from" in item else {"timeless": True}
        try:
            self.keep(world.ingest_structured([item | timeless]), **item)
        except Rejected:
            self.refused.append(Row(world.head + 1, **item))
            raise

    def claim(self, world):
        """Someone rejects what has been said, or says it again without being sure when."""
        rng = self.rng
        said = [r for r in self.log if r.op == "assert" and r.entity in IDS and not r.value_type]
        said = [r for r in said if r.attribute not in ("same_as", "aka", "in", "held_by", "aboard")]
        placed = [r for r in self.log if (r.op, r.attribute, r.value_type) == ("assert", "in", "")]
        rejects = rng.random() < 0.5
        if not (rows := said + placed if rejects else said):
            return
        row, start = rng.choice(rows), rng.choice(TIMES)
        fields = {name: getattr(row, name) for name in ("entity", "attribute", "value", "frame")}
        fields |= {"source": rng.choice(IDS[2:]), "valid_from": start}
        valid = {"from": start}
        if rejects:
            fields["op"] = "reject"
        elif rng.random() < 0.5:
            fields["sure_from"] = start + 1
            valid = {"from": {"earliest": start, "latest": start + 1}}
        else:
            fields |= {"sure_until": start + 1, "valid_to": start + 2}
            valid["until"] = {"earliest": start + 1, "latest": start + 2}
        text = (
            "ASSERT (:entity, :attribute, :value) "
            '{by: :source, frame: :frame, mode: "stated", stance: :stance, valid: :valid}'
        )
        given = {name: fields[name] for name in ("entity", "attribute", "value", "source", "frame")}
        stance = "reject" if rejects else "support"
        self.keep(world.execute(text, given | {"stance": stance, "valid": valid}), **fields)

    def end(self, world):
        rows = [r for r in self.log if r.op == "assert" and r.entity in IDS]
        if not rows:
            return
        row, at = self.rng.choice(rows), self.rng.choice(TIMES)
        entity, value = row.entity, None if row.value_type == "unresolved" else row.value
        if value in IDS and self.rng.random() < 0.3:
            entity, value = value, entity
        fields = {"entity": entity, "attribute": row.attribute, "frame": row.frame}
        fields |= self.sometimes(0.5, value=[value])
        fields |= self.sometimes(0.2, source=IDS[2:], told_at=[1, 2, 3])
        self.keep(world.end(at=at, **fields), op="end", valid_from=at, **fields)

    def retract(self, world):
        if targets := [r.seq for r in self.log[1:] if r.op != "retract"]:
            target, told = self.rng.choice(targets), self.sometimes(0.3, told_at=[1, 2, 3])
            self.keep(
                world.retract(f"a:{target}", "no", **told), op="retract", target=target, **told
            )

    def perspective(self):
        return (
            self.sometimes(0.6, frame=self.frames, as_of=[-1, 0.5, *TIMES, 5])
            | self.sometimes(0.2, asserted_as_of=range(len(self.log) + 1), told_as_of=[0, 1, 2])
            | self.sometimes(0.5 * ("aka" in self.attributes), correlated=[True])
        )
