"""The adapter for LangChain's `create_agent`, and for LangGraph's `ToolNode`."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any
from weakref import WeakKeyDictionary

from langchain.agents.middleware import AgentMiddleware, AgentState, hook_config
from langchain.agents.middleware.types import OmitFromInput
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command
from typing_extensions import NotRequired

from ._adapters import (
    Decision,
    Descriptions,
    begin_call,
    has_next_to_ask,
    note_prompt,
    note_ungated_answer,
    parsed,
    recovery_prompt,
)
from ._errors import log
from ._run import Run
from ._watch import Watched

__all__ = ["Gates"]

ToolReply = ToolMessage | Command[Any]
Update = dict[str, Any] | None

_SEEN: WeakKeyDictionary[Run, set[str | None]] = WeakKeyDictionary()
"""The ids of each run's calls since the model last spoke."""


class GatesState(AgentState[Any]):
    calibrant_decision: NotRequired[Annotated[Decision, OmitFromInput]]


class Gates(AgentMiddleware[GatesState, Any, Any]):
    """Records each tool call, ends the loop on `stop`, and feeds the findings back on `recover`.

    One agent serves any number of runs. Give each as `{"configurable": {"calibrant_run": run}}`, and read
    how it ended from `calibrant_decision` in the output.
    """

    state_schema = GatesState

    def __init__(self, describe: Descriptions | None = None, *, max_recoveries: int = 1) -> None:
        self._descriptions = describe or {}
        self._max_recoveries = max_recoveries
        self._has_warned = False

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolReply]
    ) -> ToolReply:
        call = self._begin(request)
        try:
            return _end(call, request, handler(request))
        except BaseException as error:
            _fail(call, error)
            raise

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolReply]]
    ) -> ToolReply:
        call = self._begin(request)
        try:
            return _end(call, request, await handler(request))
        except BaseException as error:
            _fail(call, error)
            raise

    def before_agent(self, state: GatesState, runtime: object) -> Update:
        if run := self._run():
            note_prompt(run, [(message.type, str(message.text)) for message in state["messages"]])
        return None

    async def abefore_agent(self, state: GatesState, runtime: object) -> Update:
        return self.before_agent(state, runtime)

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: GatesState, runtime: object) -> Update:
        run = self._run()
        _note_rejections(run, state)
        return {"jump_to": "end"} if run and has_next_to_ask(run) and run.next() != "continue" else None

    @hook_config(can_jump_to=["end"])
    async def abefore_model(self, state: GatesState, runtime: object) -> Update:
        run = self._run()
        _note_rejections(run, state)
        return (
            {"jump_to": "end"} if run and has_next_to_ask(run) and await run.anext() != "continue" else None
        )

    def after_model(self, state: GatesState, runtime: object) -> Update:
        """Records the calls that the model's provider made itself, and what the model said."""
        run, message = self._run(), state["messages"][-1]
        if run and isinstance(message, AIMessage):
            blocks: list[Any] = message.content_blocks
            results = {
                each.get("tool_call_id"): each for each in blocks if each["type"] == "server_tool_result"
            }
            for block in (each for each in blocks if each["type"] == "server_tool_call"):
                result = results.get(block.get("id"), {})
                call = begin_call(run, block["name"], block.get("args"), self._descriptions)
                call.end(result.get("output"), failed=result.get("status") == "error")
            if message.text:
                run.turn("agent", str(message.text))
        return None

    async def aafter_model(self, state: GatesState, runtime: object) -> Update:
        return self.after_model(state, runtime)

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: GatesState, runtime: object) -> Update:
        run, result = self._run(), _answer_in(state)
        if run is None or note_ungated_answer(run, result):
            return {"calibrant_decision": "accept"}
        return self._obey(run, run._halted_by or run.answer(result=result))

    @hook_config(can_jump_to=["model"])
    async def aafter_agent(self, state: GatesState, runtime: object) -> Update:
        run, result = self._run(), _answer_in(state)
        if run is None or note_ungated_answer(run, result):
            return {"calibrant_decision": "accept"}
        return self._obey(run, run._halted_by or await run.aanswer(result=result))

    def _obey(self, run: Run, decision: Decision) -> Update:
        if prompt := recovery_prompt(run, decision, self._max_recoveries):
            return {"messages": [HumanMessage(prompt)], "jump_to": "model"}
        return {"calibrant_decision": decision}

    def _begin(self, request: ToolCallRequest) -> Watched:
        run, asked = self._run(request.runtime.config), request.tool_call
        if run:
            _SEEN.setdefault(run, set()).add(asked["id"])
        return (
            begin_call(run, asked["name"], asked["args"], self._descriptions)
            if run
            else Watched(lambda _: None)
        )

    def _run(self, config: Any = None) -> Run | None:
        run = (config or get_config()).get("configurable", {}).get("calibrant_run")
        if isinstance(run, Run):
            return run
        if not self._has_warned:
            self._has_warned = True
            log.warning(
                'calibrant: nothing is recorded: invoke with {"configurable": {"calibrant_run": run}}'
            )
        return None


def _note_rejections(run: Run | None, state: GatesState) -> None:
    """A call that a person rejects reaches no tool, and the model is told of an error."""
    if run is None:
        return
    seen = _SEEN.pop(run, set())
    errors: dict[str, str] = {}
    for message in reversed(state["messages"]):
        if not isinstance(message, ToolMessage):
            for asked in getattr(message, "tool_calls", []):
                if asked["id"] in errors and asked["id"] not in seen:
                    run.record(
                        tool=asked["name"], args=asked["args"], status="rejected", output=errors[asked["id"]]
                    )
            return
        if message.status == "error":
            errors[message.tool_call_id] = str(message.text)


def _end(call: Watched, request: ToolCallRequest, reply: ToolReply) -> ToolReply:
    # A tool that updates the graph's state puts its message among the updates.
    update = reply.update if isinstance(reply, Command) else {"messages": [reply]}
    given = update.get("messages") if isinstance(update, dict) else update
    for message in given if isinstance(given, list) else []:
        if isinstance(message, ToolMessage) and message.tool_call_id == request.tool_call["id"]:
            call.end(parsed(str(message.text)), failed=message.status == "error")
            return reply
    call.end(None)
    return reply


def _fail(call: Watched, error: BaseException) -> None:
    # An interrupt is no failure: the call is made again when the graph resumes.
    if not isinstance(error, GraphBubbleUp):
        call.end(error, failed=True)


def _answer_in(state: GatesState) -> object:
    structured = state.get("structured_response")
    return str(state["messages"][-1].text) if structured is None else structured
