"""What the adapters for agent frameworks have in common."""

import json
from collections.abc import Mapping, Sequence
from typing import Literal

from ._run import Describe, Run
from ._types import Json, Role
from ._watch import Watched

Descriptions = Mapping[str, Describe]
"""By tool name: fixed fields, or a function of the tool's output and the dict of its arguments."""

Decision = Literal["accept", "recover", "escalate", "stop"]
"""How a loop ended. It is `recover` when the answer is still in doubt and no recovery is left."""


def begin_call(
    run: Run, tool: str, args: object, descriptions: Descriptions, approved: bool = False
) -> Watched:
    return run._begin(tool, args, descriptions.get(tool), (args,), {}, approved or None)


def calls_to_approve(
    run: Run, calls: Mapping[str, tuple[str, object]], descriptions: Descriptions, judge: bool
) -> list[str]:
    """Takes the tools and arguments of one reply's calls by their ids, and gives those that need a person."""
    pending: list[Json] = []

    def needs_person(tool: str, args: object) -> bool:
        described = descriptions.get(tool)
        kind = described.get("kind") if isinstance(described, dict) else None
        return run._propose({"tool": tool, "args": args, "kind": kind}, pending, judge) == "ask"

    return [call_id for call_id, call in calls.items() if run._gated and needs_person(*call)]


def parsed(value: object) -> object:
    """Frameworks pass lists and objects on as JSON text, in which `redact` would see no keys."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


ROLES: Mapping[str, Role] = {
    "user": "user",
    "human": "user",
    "assistant": "agent",
    "ai": "agent",
    "system": "system",
    "developer": "system",
}


def note_prompt(run: Run, messages: Sequence[tuple[str, str]]) -> None:
    """Takes roles and texts. Of a conversation that goes on, only what the user added last is new."""
    others = [at for at, (role, _) in enumerate(messages) if ROLES.get(role) != "user"]
    first = others[-1] + 1 if others and "turns" in run._record.fields else 0
    for role, text in messages[first:]:
        if role in ROLES and text:
            run.turn(ROLES[role], text)


def has_next_to_ask(run: Run) -> bool:
    return run._gated and bool(run._record.events)


def note_ungated_answer(run: Run, result: object) -> bool:
    """A run that only records keeps its answer, and has nothing to ask."""
    if not run._gated:
        run._say(result=result)
    return not run._gated


def recovery_prompt(run: Run, decision: Decision, max_recoveries: int) -> str | None:
    """What to tell the model, if it is to go on."""
    if decision != "recover" or run._recoveries > max_recoveries or not run.feedback:
        return None
    run.turn("system", run.feedback)
    return run.feedback
