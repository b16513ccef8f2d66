"""fabulog: a Datalog reasoner for worlds.

Each name is imported on first use. To export one, add a line to `_HOMES` and an import below it.
"""

from importlib import import_module

__version__ = "0.1.0"

_HOMES = {
    "Aggregate": "verbs.reads.numbers",
    "Answer": "verbs.ask.answer",
    "Audit": "prose.results",
    "BadAnswer": "errors",
    "BadArgument": "errors",
    "BadFile": "errors",
    "BadGoal": "errors",
    "Ballot": "council.ballots",
    "Beat": "analysis.measures",
    "Binding": "verbs.reads.binding",
    "BlindSpot": "council.briefs",
    "Brief": "council.briefs",
    "Briefing": "council.ballots",
    "BudgetExceeded": "errors",
    "Change": "world.watching",
    "ClaimReceipt": "claims.recording",
    "Company": "analysis.measures",
    "Confidence": "verbs.reads.scores",
    "Contents": "verbs.reads.space",
    "ClusterError": "corpus.cluster",
    "Corpus": "corpus.corpus",
    "CorpusRows": "corpus.results",
    "Failure": "corpus.tasks",
    "Decision": "policy.audit",
    "Diagnostic": "errors",
    "Dissent": "council.verdicts",
    "Event": "verbs.reads.timeline",
    "Erasure": "verbs.writes.erasure",
    "Evidence": "claims.evidence",
    "EvidenceId": "claims.evidence",
    "FabulogError": "errors",
    "Fact": "world.models",
    "Findings": "analysis.continuity",
    "FunctionError": "errors",
    "Gap": "verbs.reads.knowledge",
    "Hint": "analysis.continuity",
    "Hit": "claims.evidence",
    "Ingested": "prose.results",
    "Interval": "verbs.reads.history",
    "IronyPoint": "analysis.measures",
    "Item": "world.items",
    "KeyConflict": "errors",
    "Lesson": "council.briefs",
    "Location": "verbs.reads.space",
    "MissingExtra": "common.extras",
    "Model": "engine.program",
    "ModelError": "errors",
    "NearMiss": "engine.proofs.models",
    "Neighbor": "verbs.reads.neighborhood",
    "Neighborhood": "verbs.reads.neighborhood",
    "Outcome": "council.grading",
    "Policy": "policy.in_force",
    "Primer": "claims.verbs",
    "Problem": "errors",
    "Program": "engine.program",
    "Progress": "prose.results",
    "Proof": "engine.proofs.models",
    "QueryError": "errors",
    "QuotaExceeded": "errors",
    "Reader": "api",
    "Readings": "instruments.models",
    "Recalled": "council.recall",
    "Receipt": "world.models",
    "Refusal": "prose.results",
    "Refused": "policy.audit",
    "Rejected": "errors",
    "Relation": "engine.program",
    "RepeatedError": "council.briefs",
    "Report": "report",
    "Reputation": "council.grading",
    "Resolution": "verbs.reads.reference",
    "Resolved": "verbs.writes.resolver",
    "Review": "council.grading",
    "Round": "council.verdicts",
    "Route": "verbs.reads.space",
    "Rows": "common.rows",
    "RuleError": "errors",
    "Ruling": "policy.evaluation",
    "Secret": "analysis.measures",
    "Snapshot": "verbs.reads.snapshot",
    "StandingVerdict": "council.briefs",
    "State": "world.models",
    "StorageError": "errors",
    "Support": "council.verdicts",
    "Truth": "verbs.reads.truth",
    "UnknownRelation": "errors",
    "Unlicensed": "prose.results",
    "Verdict": "council.verdicts",
    "Verification": "verbs.dumps.verify",
    "Violation": "analysis.continuity",
    "Vote": "council.ballots",
    "Watch": "world.watching",
    "WhyNot": "engine.proofs.models",
    "World": "api",
}

TYPE_CHECKING = False  # type checkers take it as true; importing `typing` would slow every start
if TYPE_CHECKING:
    from .analysis.continuity import Findings as Findings
    from .analysis.continuity import Hint as Hint
    from .analysis.continuity import Violation as Violation
    from .analysis.measures import Beat as Beat
    from .analysis.measures import Company as Company
    from .analysis.measures import IronyPoint as IronyPoint
    from .analysis.measures import Secret as Secret
    from .api import Reader as Reader
    from .api import World as World
    from .claims.evidence import Evidence as Evidence
    from .claims.evidence import EvidenceId as EvidenceId
    from .claims.evidence import Hit as Hit
    from .claims.recording import ClaimReceipt as ClaimReceipt
    from .claims.verbs import Primer as Primer
    from .common.extras import MissingExtra as MissingExtra
    from .common.rows import Rows as Rows
    from .corpus.cluster import ClusterError as ClusterError
    from .corpus.corpus import Corpus as Corpus
    from .corpus.results import CorpusRows as CorpusRows
    from .corpus.tasks import Failure as Failure
    from .council.ballots import Ballot as Ballot
    from .council.ballots import Briefing as Briefing
    from .council.ballots import Vote as Vote
    from .council.briefs import BlindSpot as BlindSpot
    from .council.briefs import Brief as Brief
    from .council.briefs import Lesson as Lesson
    from .council.briefs import RepeatedError as RepeatedError
    from .council.briefs import StandingVerdict as StandingVerdict
    from .council.grading import Outcome as Outcome
    from .council.grading import Reputation as Reputation
    from .council.grading import Review as Review
    from .council.recall import Recalled as Recalled
    from .council.verdicts import Dissent as Dissent
    from .council.verdicts import Round as Round
    from .council.verdicts import Support as Support
    from .council.verdicts import Verdict as Verdict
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
    from .instruments.models import Readings as Readings
    from .policy.audit import Decision as Decision
    from .policy.audit import Refused as Refused
    from .policy.evaluation import Ruling as Ruling
    from .policy.in_force import Policy as Policy
    from .prose.results import Audit as Audit
    from .prose.results import Ingested as Ingested
    from .prose.results import Progress as Progress
    from .prose.results import Refusal as Refusal
    from .prose.results import Unlicensed as Unlicensed
    from .report import Report as Report
    from .verbs.ask.answer import Answer as Answer
    from .verbs.dumps.verify import Verification as Verification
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
