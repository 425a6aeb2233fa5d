"""What a client shares with its runs."""

from collections.abc import Mapping
from dataclasses import dataclass

from ._clean import LABEL, Cleaner, now
from ._errors import Alert
from ._outbox import Outbox


@dataclass(frozen=True)
class Host:
    agent: str
    time_tools: bool
    judge_timeout: float
    clean: Cleaner
    alert: Alert
    outbox: Outbox

    def label(self, run: object, correct: object, options: Mapping[str, object]) -> None:
        # Its time tells a resend from a change of mind.
        label = {
            "agent": self.agent,
            "at": now(),
            **self.clean(LABEL, {**options, "run": run, "correct": correct}),
        }
        if correct is None:
            label["correct"] = None
        # Without a run or a verdict it is posted all the same, so that its loss is told like any other.
        self.outbox.add("/v1/labels", label)
