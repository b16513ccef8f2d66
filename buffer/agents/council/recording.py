"""Records ballots and verdicts as predictions."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...common.ids import row_seq, seq_of, slug
from ...common.times import Time
from ...errors import BadArgument, Rejected
from ...log.record import VALUE
from ...text import brief
from ...verbs.arguments import attribute_argument, checked, entity_argument
from ...verbs.packs import Pack
from ...world.gate import Write, withdrawal
from ...world.items import ItemReader, checked_text
from ...world.models import Fact
from ..claims.drafting import Drafter
from ..claims.evidence import EVIDENCE, read_evidence, store_evidence
from ..claims.parsing import Assertion
from .ballots import Ballot

PACK = "council"
ANSWER = "answer"  # the attribute of a question that is given as text


class Question(NamedTuple):
    text: str
    entity: str
    attribute: str
    about: Time


def read_question(given: object) -> tuple[str, str, str]:
    """Return a question's text (empty for a bare key), entity and attribute."""
    if isinstance(given, str) and given.strip():
        text = checked("question", checked_text, given.strip())
        mark = hashlib.sha256(" ".join(text.casefold().split()).encode()).hexdigest()[:8]
        return text, entity_argument(f"question:{slug(text)[:40]}_{mark}"), ANSWER
    if isinstance(given, tuple | list) and len(given) == 2:
        return "", entity_argument(given[0]), attribute_argument(given[1])
    if isinstance(given, Mapping) and given.keys() - {"text"} == {"entity", "attribute"}:
        text = read_question(given["text"])[0] if given.get("text") else ""
        return text, entity_argument(given["entity"]), attribute_argument(given["attribute"])
    raise BadArgument(
        f'A question is text, or a key such as ("place:harbour", "weather"); got {brief(given)}.'
    )


def record_prediction(
    write: Write,
    reader: ItemReader,
    question: Question,
    actor: str,
    ballot: Ballot,
    details: dict[str, Any],
    made_at: Time | None,
) -> Fact:
    """Write a ballot or verdict, superseding the actor's earlier one on the question.

    A ballot that is repeated within one sitting is not written again.
    """
    fields = {
        "by": actor,
        "mode": "predicted",
        "confidence": ballot.confidence,
        "evidence": [_citation(write, one) for one in ballot.evidence],
        "valid": {"from": question.about},
        "at": made_at,
    }
    triple = question.entity, question.attribute, ballot.value
    claim = Drafter(reader).claim(0, Assertion("", triple, fields, [], None, ""))
    if claim is None:
        raise Rejected(sorted(reader.problems))
    draft, view = claim.draft, write.view()
    draft.details = claim.details | details
    key = view.one("rep", question.entity), view.one("key_of", question.attribute)
    found = Pack(view, PACK).call("earlier_word", view.one("rep", actor), *key, question.about)
    earlier = view.facts(map(seq_of, found))
    if earlier:
        last = earlier[-1]
        said = _gist(view.records[last.seq][VALUE], last.confidence, last.details)
        if "ballot" in details and said == _gist(draft.value, ballot.confidence, draft.details):
            return last
        draft.details["supersedes"] = last.id
    withdrawals = [withdrawal(0, view.records[old.seq], "superseded") for old in earlier]
    receipt = write.admit([*withdrawals, draft])
    return write.view().fact(seq_of(receipt.ids[0]))


def _gist(value: Any, confidence: Any, details: Mapping[str, Any]) -> tuple[Any, ...]:
    ballot = details.get("ballot", {})
    return value, confidence, details.get("evidence"), ballot.get("reason"), ballot.get("sitting")


def _citation(write: Write, given: Any) -> str:
    """Return an evidence id: check one that is given, or store anything else as evidence."""
    if not isinstance(given, str) or not (row_seq(given) or given.startswith(f"{EVIDENCE}:")):
        return store_evidence(write, given)
    view = write.view()
    if not view.call("row_named", str(given)) and read_evidence(view, str(given)) is None:
        raise BadArgument(f"evidence: there is no {brief(given)}")
    return str(given)
