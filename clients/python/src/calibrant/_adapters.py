"""What the adapters for agent frameworks have in common."""

import json
from collections.abc import Mapping, Sequence
from typing import Literal

from ._run import Describe, Run
from ._types import Role
from ._watch import Watched

Descriptions = Mapping[str, Describe]
"""By tool name: fixed fields, or a function of the tool's output and the dict of its arguments."""

Decision = Literal["accept", "recover", "escalate", "stop"]
"""How a loop ended. It is `recover` when the answer is still in doubt and no recovery is left."""

LOOK_AGAIN = "The evidence for that answer is weak. Check it with your tools, and then answer again."


def begin_call(run: Run, tool: str, args: object, descriptions: Descriptions) -> Watched:
    return run._begin(tool, args, descriptions.get(tool), (args,), {})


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
        run._say(None, result, None)
    return not run._gated


def recovery_prompt(run: Run, decision: Decision, max_recoveries: int) -> str | None:
    """What to tell the model, if it is to go on."""
    if decision != "recover" or run._recoveries > max_recoveries:
        return None
    prompt = "\n".join(finding["message"] for finding in run.findings) or LOOK_AGAIN
    run.turn("system", prompt)
    return prompt
