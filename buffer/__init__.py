"""fabulog: a Datalog reasoner for worlds.

Each name is imported on first use. To export one, add a line to `_HOMES` and an import below it.
"""

from importlib import import_module

__version__ = "0.1.0"

_HOMES = {
    "Aggregate": "verbs.reads.numbers",
    "Answer": "ask.answer",
    "Audit": "sources.books.results",
    "BadAnswer": "errors",
    "BadArgument": "errors",
    "BadFile": "errors",
    "BadGoal": "errors",
    "Ballot": "agents.council.ballots",
    "Beat": "verbs.measures",
    "Binding": "verbs.reads.binding",
    "BlindSpot": "agents.council.briefs",
    "Brief": "agents.council.briefs",
    "Briefing": "agents.council.ballots",
    "BudgetExceeded": "errors",
    "Change": "world.watching",
    "ClaimReceipt": "agents.claims.recording",
    "Company": "verbs.measures",
    "Confidence": "verbs.reads.scores",
    "Contents": "verbs.reads.space",
    "ClusterError": "corpus.cluster",
    "Corpus": "corpus.corpus",
    "CorpusRows": "corpus.results",
    "Failure": "corpus.tasks",
    "Decision": "agents.policy.audit",
    "Diagnostic": "errors",
    "Dissent": "agents.council.verdicts",
    "Event": "verbs.reads.timeline",
    "Erasure": "verbs.writes.erasure",
    "Evidence": "agents.claims.evidence",
    "EvidenceId": "agents.claims.evidence",
    "FabulogError": "errors",
    "Fact": "world.models",
    "Findings": "verbs.continuity",
    "FunctionError": "errors",
    "Gap": "verbs.reads.knowledge",
    "Hint": "verbs.continuity",
    "Hit": "agents.claims.evidence",
    "Ingested": "sources.books.results",
    "Interval": "verbs.reads.history",
    "IronyPoint": "verbs.measures",
    "Item": "world.items",
    "KeyConflict": "errors",
    "Lesson": "agents.council.briefs",
    "Location": "verbs.reads.space",
    "MissingExtra": "common.extras",
    "Model": "engine.program",
    "ModelError": "errors",
    "NearMiss": "engine.proofs.models",
    "Neighbor": "verbs.reads.neighborhood",
    "Neighborhood": "verbs.reads.neighborhood",
    "Outcome": "agents.council.grading",
    "Policy": "agents.policy.in_force",
    "Primer": "agents.claims.verbs",
    "Problem": "errors",
    "Program": "engine.program",
    "Progress": "sources.books.results",
    "Proof": "engine.proofs.models",
    "QueryError": "errors",
    "QuotaExceeded": "errors",
    "Reader": "api",
    "Readings": "agents.instruments.models",
    "Recalled": "agents.council.recall",
    "Receipt": "world.models",
    "Refusal": "sources.books.results",
    "Refused": "agents.policy.audit",
    "Rejected": "errors",
    "Relation": "engine.program",
    "RepeatedError": "agents.council.briefs",
    "Report": "show.report",
    "Reputation": "agents.council.grading",
    "Resolution": "verbs.reads.reference",
    "Resolved": "verbs.writes.resolver",
    "Review": "agents.council.grading",
    "Round": "agents.council.verdicts",
    "Route": "verbs.reads.space",
    "Rows": "common.rows",
    "RuleError": "errors",
    "Ruling": "agents.policy.evaluation",
    "Secret": "verbs.measures",
    "Snapshot": "verbs.reads.snapshot",
    "StandingVerdict": "agents.council.briefs",
    "State": "world.models",
    "StorageError": "errors",
    "Support": "agents.council.verdicts",
    "Truth": "verbs.reads.truth",
    "UnknownRelation": "errors",
    "Unlicensed": "sources.books.results",
    "Verdict": "agents.council.verdicts",
    "Verification": "verbs.verify",
    "Violation": "verbs.continuity",
    "Vote": "agents.council.ballots",
    "Watch": "world.watching",
    "WhyNot": "engine.proofs.models",
    "World": "api",
}

TYPE_CHECKING = False  # type checkers take it as true; importing `typing` would slow every start
if TYPE_CHECKING:
    from .agents.claims.evidence import Evidence as Evidence
    from .agents.claims.evidence import EvidenceId as EvidenceId
    from .agents.claims.evidence import Hit as Hit
    from .agents.claims.recording import ClaimReceipt as ClaimReceipt
    from .agents.claims.verbs import Primer as Primer
    from .agents.council.ballots import Ballot as Ballot
    from .agents.council.ballots import Briefing as Briefing
    from .agents.council.ballots import Vote as Vote
    from .agents.council.briefs import BlindSpot as BlindSpot
    from .agents.council.briefs import Brief as Brief
    from .agents.council.briefs import Lesson as Lesson
    from .agents.council.briefs import RepeatedError as RepeatedError
    from .agents.council.briefs import StandingVerdict as StandingVerdict
    from .agents.council.grading import Outcome as Outcome
    from .agents.council.grading import Reputation as Reputation
    from .agents.council.grading import Review as Review
    from .agents.council.recall import Recalled as Recalled
    from .agents.council.verdicts import Dissent as Dissent
    from .agents.council.verdicts import Round as Round
    from .agents.council.verdicts import Support as Support
    from .agents.council.verdicts import Verdict as Verdict
    from .agents.instruments.models import Readings as Readings
    from .agents.policy.audit import Decision as Decision
    from .agents.policy.audit import Refused as Refused
    from .agents.policy.evaluation import Ruling as Ruling
    from .agents.policy.in_force import Policy as Policy
    from .api import Reader as Reader
    from .api import World as World
    from .ask.answer import Answer as Answer
    from .common.extras import MissingExtra as MissingExtra
    from .common.rows import Rows as Rows
    from .corpus.cluster import ClusterError as ClusterError
    from .corpus.corpus import Corpus as Corpus
    from .corpus.results import CorpusRows as CorpusRows
    from .corpus.tasks import Failure as Failure
    from .engine.program import Model as Model
    from .engine.program import Program as Program
    from .engine.program import Relation as Relation
    from .engine.proofs.models import NearMiss as NearMiss
    from .engine.proofs.models import Proof as Proof
    from .engine.proofs.models import WhyNot as WhyNot
    from .errors import BadAnswer as BadAnswer
    from .errors import BadArgument as BadArgument
    from .errors import BadFile as BadFile
    from .errors import BadGoal as BadGoal
    from .errors import BudgetExceeded as BudgetExceeded
    from .errors import Diagnostic as Diagnostic
    from .errors import FabulogError as FabulogError
    from .errors import FunctionError as FunctionError
    from .errors import KeyConflict as KeyConflict
    from .errors import ModelError as ModelError
    from .errors import Problem as Problem
    from .errors import QueryError as QueryError
    from .errors import QuotaExceeded as QuotaExceeded
    from .errors import Rejected as Rejected
    from .errors import RuleError as RuleError
    from .errors import StorageError as StorageError
    from .errors import UnknownRelation as UnknownRelation
    from .show.report import Report as Report
    from .sources.books.results import Audit as Audit
    from .sources.books.results import Ingested as Ingested
    from .sources.books.results import Progress as Progress
    from .sources.books.results import Refusal as Refusal
    from .sources.books.results import Unlicensed as Unlicensed
    from .verbs.continuity import Findings as Findings
    from .verbs.continuity import Hint as Hint
    from .verbs.continuity import Violation as Violation
    from .verbs.measures import Beat as Beat
    from .verbs.measures import Company as Company
    from .verbs.measures import IronyPoint as IronyPoint
    from .verbs.measures import Secret as Secret
    from .verbs.reads.binding import Binding as Binding
    from .verbs.reads.history import Interval as Interval
    from .verbs.reads.knowledge import Gap as Gap
    from .verbs.reads.neighborhood import Neighbor as Neighbor
    from .verbs.reads.neighborhood import Neighborhood as Neighborhood
    from .verbs.reads.numbers import Aggregate as Aggregate
    from .verbs.reads.reference import Resolution as Resolution
    from .verbs.reads.scores import Confidence as Confidence
    from .verbs.reads.snapshot import Snapshot as Snapshot
    from .verbs.reads.space import Contents as Contents
    from .verbs.reads.space import Location as Location
    from .verbs.reads.space import Route as Route
    from .verbs.reads.timeline import Event as Event
    from .verbs.reads.truth import Truth as Truth
    from .verbs.verify import Verification as Verification
    from .verbs.writes.erasure import Erasure as Erasure
    from .verbs.writes.resolver import Resolved as Resolved
    from .world.items import Item as Item
    from .world.models import Fact as Fact
    from .world.models import Receipt as Receipt
    from .world.models import State as State
    from .world.watching import Change as Change
    from .world.watching import Watch as Watch
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        found = globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
        return found

    def __dir__():
        return sorted({*globals(), *_HOMES})
