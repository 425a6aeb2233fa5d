"""Record an agent's tool calls with Calibrant, and ask when to recover or stop."""

from ._client import Client, connect
from ._errors import ClientError
from ._run import Run
from ._types import Assessment, Attempt, Call, Choice, Finding, Judgement, Proposal, Thresholds

__all__ = [
    "Assessment",
    "Attempt",
    "Call",
    "Choice",
    "Client",
    "ClientError",
    "Finding",
    "Judgement",
    "Proposal",
    "Run",
    "Thresholds",
    "connect",
]
