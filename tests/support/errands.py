"""Simple stories of people who move about and carry things, with where everything ends up."""

import random

PEOPLE = {"Mary": "She", "John": "He", "Sandra": "She", "Daniel": "He", "Priya": "", "Kofi": ""}
PLACES = ["kitchen", "garden", "office", "hallway", "bathroom", "bedroom", "cellar", "boathouse"]
THINGS = ["apple", "football", "milk", "lantern", "key", "trumpet"]
GOES = ["went to", "moved to", "travelled to", "journeyed to", "went back to", "walked into"]
GOES += ["entered", "ran to", "hurried into"]
TAKES = [
    "picked up the {}",
    "got the {} there",
    "grabbed the {}",
    "took the {}",
    "picked the {} up",
]
DROPS = ["dropped the {}", "discarded the {}", "put down the {}", "left the {} there"]
GIVES = ["gave the {} to {}", "handed the {} to {}", "passed the {} to {}", "gave {1} the {0}"]


def errand(seed, length=12):
    """The text, and the room of each person and thing that it places."""
    rng, room, holder, lines, last = random.Random(seed), {}, {}, [], None
    people = rng.sample(sorted(PEOPLE), 3)
    while len(lines) < length:
        who, thing, roll = rng.choice(people), rng.choice(THINGS), rng.random()
        others = [other for other in people if other != who and room.get(other) == room.get(who)]
        subject = PEOPLE[who] if who == last and PEOPLE[who] else who
        if who not in room or roll < 0.35:
            room[who] = rng.choice(PLACES)
            deed = f"{rng.choice(GOES)} the {room[who]}"
        elif thing not in holder and room.get(thing, room[who]) == room[who]:
            holder[thing], deed = who, rng.choice(TAKES).format(thing)
        elif holder.get(thing) == who and others:
            holder[thing], deed = others[0], rng.choice(GIVES).format(thing, others[0])
        elif holder.get(thing) == who:
            del holder[thing]
            room[thing], deed = room[who], rng.choice(DROPS).format(thing)
        else:
            continue
        lines.append(f"{subject} {deed}.")
        last = None if any(other in deed for other in people) else who
    return " ".join(lines), room | {thing: room[who] for thing, who in holder.items()}
