"""Who is deceived in a scene, from its staging alone: `python -m fabulog.examples.deceived`.

Give it a play in TEI, such as one from DraCor, or it reads a short one of its own.
"""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from fabulog import World
from fabulog.formats import open_world

PLAY = """<TEI><teiHeader><titleStmt><title>The Will</title></titleStmt></teiHeader><text><body>
<div type="scene">
  <stage>Enter Mara and Tobin.</stage>
  <sp><speaker>Mara</speaker><p>Here comes my brother. Behind the screen, and listen.</p></sp>
  <stage>Tobin hides.</stage>
  <stage>Enter Ben.</stage>
  <sp><speaker>Ben</speaker><p>We are alone? Then know that I burned the will.</p></sp>
  <sp><speaker>Mara</speaker><stage>aside</stage><p>And now we have him.</p></sp>
  <stage>Exit Ben.</stage>
  <sp><speaker>Tobin</speaker><p>I heard every word.</p></sp>
</div></body></text></TEI>"""

RULES = """
.decl eavesdrops(-speaker, -listener, -line).
eavesdrops(Speaker, Listener, Line) :-
    during(Listener, hidden, true, From, To), heard(Listener, Line), event(Line, _, T),
    From <= T, T < To, state(Line, agent, Speaker).

% The speaker's picture of the listener's mind lacks the line.
overheard(Speaker, Listener, Line) :-
    eavesdrops(Speaker, Listener, Line), Picture = concat("knows:", Speaker, "/knows:", Listener),
    not state(Line, agent, _) @(frame=Picture).
"""


def deceptions(play: World) -> list[str]:
    play.add_rules(RULES)
    found = play.query(
        "overheard(_A, _B, Line), state(_A, name, Speaker), state(_B, name, Listener), "
        "state(Line, text, Words)"
    )
    return [
        f"{listener} overhears {speaker}, who is not shown to know it: “{words[:70]}”"
        for _, speaker, listener, words in found.rows
    ]


def main(arguments: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        own = Path(folder, "will.xml")
        own.write_text(PLAY, encoding="utf-8")
        with open_world(arguments[0] if arguments else own) as play:
            print("\n".join(deceptions(play)) or "Nobody is overheard.")


if __name__ == "__main__":
    main(sys.argv[1:])
