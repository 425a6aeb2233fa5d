"""A refund agent in LangGraph. Each request is a process of its own, as on a web server.

    pip install './clients/python[langchain]'
    python examples/refunds.py    # with a service at CALIBRANT_URL

Its model follows a script and makes two usual mistakes: it reports a mail that was never sent, and once
it is sent back, it starts again from the refund.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver, PersistentDict
from langgraph.types import Command

from calibrant import connect
from calibrant.langchain import Gates


@tool
def get_order(order_id: str) -> dict[str, object]:
    """Gives an order's total and its customer's address."""
    return {"order_id": order_id, "total": 61, "email": "ann@example.com"}


@tool
def refund_order(order_id: str, amount: int) -> str:
    """Pays an amount back."""
    print(f"  (the bank pays {amount})")
    return f"Refunded {amount} on {order_id}."


@tool
def send_receipt(to: str) -> str:
    """Mails the receipt."""
    return "Sent." if "@" in to else f"Error: {to} is no address"


def handle(chat: str, request: str) -> None:
    """One request: what the user says, or a reviewer's `approve` or `reject`."""
    with connect(agent="refunds") as client, checkpoints() as checkpointer:
        tools = [get_order, refund_order, send_receipt]
        agent = create_agent(ScriptedModel(), tools, middleware=[Gates()], checkpointer=checkpointer)
        # With the same id, the run goes on from the thread's checkpoint.
        run = client.start(id=chat, goal="Refund an order")
        config: RunnableConfig = {"configurable": {"thread_id": chat, "calibrant_run": run}}
        given: Any = {"messages": [("user", request)]}
        if request in ("approve", "reject"):
            given = Command(resume={"decisions": [{"type": request}]})

        output = agent.invoke(given, config)
        if "__interrupt__" in output:
            [call] = output["__interrupt__"][0].value["action_requests"]
            print(f"  (waiting for a reviewer: {call['name']} {call['args']})")
        elif output["calibrant_decision"] == "accept":
            print(f"Agent: {output['messages'][-1].text}")
        else:
            print("Agent: A colleague will take it from here.")
            run.finish(outcome="stopped")


# The rest stands in for a model, a database and a web server.

REFUND = ("refund_order", {"order_id": "A1", "amount": 61})
SCRIPT: list[str | tuple[str, Any]] = [
    "Of course. What is your order number?",
    ("get_order", {"order_id": "A1"}),
    REFUND,
    ("send_receipt", {"to": "Ann"}),
    "I have refunded 61 and mailed the receipt.",
    REFUND,
    ("send_receipt", {"to": "ann@example.com"}),
    "I have refunded 61, and the receipt is on its way to ann@example.com.",
]


class ScriptedModel(BaseChatModel):
    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, *_: Any, **__: Any) -> "ScriptedModel":
        return self

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        step = SCRIPT[sum(isinstance(message, AIMessage) for message in messages)]
        if isinstance(step, str):
            reply = AIMessage(step)
        else:
            reply = AIMessage("", tool_calls=[{"name": step[0], "args": step[1], "id": uuid.uuid4().hex}])
        return ChatResult(generations=[ChatGeneration(message=reply)])


@contextlib.contextmanager
def checkpoints() -> Iterator[InMemorySaver]:
    """In files. In earnest, use LangGraph's `PostgresSaver` or `SqliteSaver`."""
    paths = (Path(os.environ["CHECKPOINTS"], name) for name in ("storage", "writes", "blobs"))

    def opened(*default: Any) -> PersistentDict:
        kept = PersistentDict(*default, filename=str(next(paths)))
        with contextlib.suppress(FileNotFoundError):
            kept.load()
        return kept

    saver = InMemorySaver(factory=opened)  # type: ignore[arg-type]
    with saver:
        yield saver


def main() -> None:
    chat = f"chat-{uuid.uuid4().hex[:8]}"
    with tempfile.TemporaryDirectory() as folder:
        for speaker, request in [("User", "I want my money back."), ("User", "A1"), ("Reviewer", "reject")]:
            print(f"{speaker}: {request}", flush=True)
            command = [sys.executable, __file__, chat, request]
            subprocess.run(command, env={**os.environ, "CHECKPOINTS": folder}, check=True)
    print(f"Run: {chat}")


if __name__ == "__main__":
    handle(*sys.argv[1:]) if sys.argv[1:] else main()
