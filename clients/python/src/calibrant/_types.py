"""What the caller gives, in snake case, and what the service answers, as the HTTP API spells it."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, TypedDict

Json = dict[str, Any]

Kind = Literal[
    "search", "read", "references", "discovery", "edit", "action", "test", "build", "review", "shell", "other"
]
Status = Literal["ok", "empty", "failed", "error", "rejected"]
Outcome = Literal["success", "failure", "stopped", "crashed"]
Role = Literal["user", "agent", "system"]
Source = Literal["human", "test", "external", "judge", "user", "self"]
Score = Literal["reported", "evidence", "probability", "judge"]
Next = Literal["continue", "stop", "escalate"]
Answer = Literal["accept", "recover", "escalate"]
Permission = Literal["allow", "ask"]

Signals = Mapping[str, float]
Time = datetime | str | float

Redact = Callable[[str, str], str]
"""Given a text and the name of the field or key that holds it, gives the text to keep."""


class _Scored(TypedDict):
    score: float


class Judgement(_Scored, total=False):
    """A model judge's opinion. The service fills in more fields for its own."""

    reason: str
    model: str


class _Named(TypedDict):
    tool: str


class Proposal(_Named, total=False):
    """A call that is not yet made."""

    args: object
    kind: Kind | None


class Call(TypedDict, total=False):
    """An event's fields. The client numbers the events itself."""

    id: str
    tool: str
    kind: Kind
    status: Status | None
    args: object
    output: object
    failure_key: str | None
    target: str | None
    hits: Sequence[str] | None
    matches: int | None
    confidence: float | None
    relevance: float | None
    run_confidence: float | None
    recovery: bool
    approved: bool | None
    baseline: bool
    covers: Sequence[str]
    stage: str
    cost: float | None
    signals: Signals | None
    draft: object
    judgement: Judgement | None
    at: Time
    metadata: object


class _Said(TypedDict):
    role: Role
    text: str


class Turn(_Said, total=False):
    after: int
    """How many of the run's events came before it."""


class _RunFields(TypedDict, total=False):
    turns: Sequence[Turn] | None
    signals: Signals | None
    judgement: Judgement | None
    cost: float | None
    metadata: object


class Start(_RunFields, total=False):
    """What is known of a run when it begins."""

    id: str | None
    task: str | None
    attempt: int
    goal: str | None
    intent: str | None
    scope: Sequence[str]
    requires: Sequence[Kind]
    previous_failure: str | None
    control: bool
    environment: str
    at: Time


class Ending(_RunFields, total=False):
    """What is known of a run when it ends."""

    outcome: Outcome | None
    confidence: float | None
    result: object


class Attempt(Start, total=False):
    """An attempt that was made without `start`."""

    outcome: Outcome | None
    confidence: float | None
    result: object
    events: Sequence[Call]


class Label(TypedDict, total=False):
    source: Source
    note: str | None
    by: str | None
    event: str
    at: Time


class Scores(TypedDict):
    reported: float | None
    evidence: float
    probability: float | None
    judge: float | None


class Finding(TypedDict):
    code: str
    message: str
    data: Json


class ScoredCall(TypedDict):
    id: str
    status: Status
    score: float
    reason: str


class _Occasional(TypedDict, total=False):
    judgement: Judgement
    proposed: Permission
    withheld: bool


class Assessment(_Occasional):
    agent: str
    run: str
    policy: int
    control: bool
    scores: Scores
    next: Next
    answer: Answer
    decidedBy: str
    gate: Json
    failure: str | None
    findings: list[Finding]
    feedback: str | None
    calls: list[ScoredCall]


class ScoredAttempt(TypedDict):
    run: str
    agreement: float | None
    scores: Scores


class Choice(TypedDict):
    agent: str
    policy: int
    best: int
    next: Literal["accept", "another", "escalate"]
    attempts: list[ScoredAttempt]


class Thresholds(TypedDict):
    agent: str
    policy: int
    score: Score
    recommended: Score
    intent: str | None
    recovery: float
    handOver: float
    stop: float
    maxAttempts: int
    controlShare: float
    expectedCost: dict[str, float] | None
    costUnit: str
    outlook: Json | None
    gates: dict[str, Json]
    next: Json
