"""The adapter for LangChain's `create_agent`, and for LangGraph's `ToolNode`."""

import uuid
from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated, Any
from weakref import WeakKeyDictionary

from langchain.agents.middleware import AgentMiddleware, AgentState, hook_config
from langchain.agents.middleware.types import ModelRequest, ModelResponse, OmitFromInput
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt.tool_node import ToolCallRequest
from langgraph.types import Command, interrupt
from typing_extensions import NotRequired

from ._adapters import (
    Decision,
    Descriptions,
    begin_call,
    calls_to_approve,
    has_next_to_ask,
    note_prompt,
    note_ungated_answer,
    parsed,
    recovery_prompt,
)
from ._errors import log
from ._process import off_loop
from ._run import Run
from ._types import Json
from ._watch import Watched

__all__ = ["Gates", "visible"]

ToolReply = ToolMessage | Command[Any]
Update = dict[str, Any] | None

_SEEN: WeakKeyDictionary[Run, set[str | None]] = WeakKeyDictionary()
"""The ids of each run's calls since the model last spoke."""

ASKED = "calibrant_asked"
"""In a reply's metadata: the ids of its calls that need a person."""

FEEDBACK = "calibrant-"
"""How the id of a message with feedback begins."""

NOBODY_TO_ASK = "This call needs a person's approval, and none can be asked here. It was not made."


class GatesState(AgentState[Any]):
    calibrant_decision: NotRequired[Annotated[Decision | None, OmitFromInput]]
    calibrant_saved: NotRequired[Annotated[Json, OmitFromInput]]


def visible(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """A conversation without the answers that were sent back, or the feedback on them."""
    hidden = {at for at, message in enumerate(messages) if (message.id or "").startswith(FEEDBACK)}
    hidden |= {at - 1 for at in hidden if isinstance(messages[at - 1], AIMessage)}
    return [message for at, message in enumerate(messages) if at not in hidden]


class Gates(AgentMiddleware[GatesState, Any, Any]):
    """Records each tool call, pauses on `ask`, ends the loop on `stop`, and gives the feedback on `recover`.

    One agent serves any number of runs. Give each as `{"configurable": {"calibrant_run": run}}`, and read
    how it ended from `calibrant_decision` in the output. A checkpoint keeps the run, and one that is started
    with the same id goes on from there. With `judge`, it asks `run.judge` about actions and answers.
    """

    state_schema = GatesState

    def __init__(
        self, describe: Descriptions | None = None, *, max_recoveries: int = 1, judge: bool = False
    ) -> None:
        self._descriptions = describe or {}
        self._max_recoveries = max_recoveries
        self._judge = judge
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
        if run := self._run(state):
            note_prompt(run, [(message.type, str(message.text)) for message in visible(state["messages"])])
        return _update(run, calibrant_decision=None)

    async def abefore_agent(self, state: GatesState, runtime: object) -> Update:
        return self.before_agent(state, runtime)

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: GatesState, runtime: object) -> Update:
        run = self._run(state)
        _note_rejections(run, state)
        halts = run and has_next_to_ask(run) and run.next() != "continue"
        return _update(run, jump_to="end") if halts else _update(run)

    @hook_config(can_jump_to=["end"])
    async def abefore_model(self, state: GatesState, runtime: object) -> Update:
        run = self._run(state)
        _note_rejections(run, state)
        halts = run and has_next_to_ask(run) and await run.anext() != "continue"
        return _update(run, jump_to="end") if halts else _update(run)

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        return self._propose(self._run(request.state), handler(request))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        run, response = self._run(request.state), await handler(request)
        return await off_loop(lambda: self._propose(run, response))

    def after_model(self, state: GatesState, runtime: object) -> Update:
        """Pauses for approval, and records what the model said and the calls that reach no tool."""
        run, (reply, answers) = self._run(state), _last_step(state)
        if run is None:
            return None
        # First, since the node runs again from its start after the pause.
        errors = _denials(reply, answers)
        blocks: list[Any] = reply.content_blocks
        results = {each.get("tool_call_id"): each for each in blocks if each["type"] == "server_tool_result"}
        for block in (each for each in blocks if each["type"] == "server_tool_call"):
            result = results.get(block.get("id"), {})
            call = begin_call(run, block["name"], block.get("args"), self._descriptions)
            call.end(result.get("output"), failed=result.get("status") == "error")
        if reply.text:
            run.turn("agent", str(reply.text))
        for invalid in reply.invalid_tool_calls:
            error = invalid["error"] or "The arguments are not valid JSON."
            run.record(tool=invalid["name"] or "tool", args=invalid["args"], status="error", output=error)
            # Providers refuse a conversation that goes on past a call with no answer.
            if run._gated and invalid["id"]:
                errors.append(ToolMessage(error, tool_call_id=invalid["id"], status="error"))
        return _update(run, messages=errors)

    async def aafter_model(self, state: GatesState, runtime: object) -> Update:
        return self.after_model(state, runtime)

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: GatesState, runtime: object) -> Update:
        run, result = self._run(state), _answer_in(state)
        if run is None or note_ungated_answer(run, result):
            return _update(run, calibrant_decision="accept")
        return self._obey(run, run._halted_by or (run.judge if self._judge else run.answer)(result=result))

    @hook_config(can_jump_to=["model"])
    async def aafter_agent(self, state: GatesState, runtime: object) -> Update:
        run, result = self._run(state), _answer_in(state)
        if run is None or note_ungated_answer(run, result):
            return _update(run, calibrant_decision="accept")
        ask = run.ajudge if self._judge else run.aanswer
        return self._obey(run, run._halted_by or await ask(result=result))

    def _obey(self, run: Run, decision: Decision) -> Update:
        if prompt := recovery_prompt(run, decision, self._max_recoveries):
            return _update(
                run, messages=[HumanMessage(prompt, id=f"{FEEDBACK}{uuid.uuid4()}")], jump_to="model"
            )
        return _update(run, calibrant_decision=decision)

    def _propose(self, run: Run | None, response: ModelResponse[Any]) -> ModelResponse[Any]:
        """Decided here and kept with the reply, so that no other decision can overrule the person's."""
        for reply in response.result:
            if run and isinstance(reply, AIMessage):
                calls = {str(call["id"]): (call["name"], call["args"]) for call in reply.tool_calls}
                if asked := calls_to_approve(run, calls, self._descriptions, self._judge):
                    reply.response_metadata[ASKED] = asked
        return response

    def _begin(self, request: ToolCallRequest) -> Watched:
        run, asked = self._run(request.state, request.runtime.config), request.tool_call
        if run is None:
            return Watched(lambda _: None)
        _SEEN.setdefault(run, set()).add(asked["id"])
        approved = asked["id"] in _last_step(request.state)[0].response_metadata.get(ASKED, [])
        return begin_call(run, asked["name"], asked["args"], self._descriptions, approved)

    def _run(self, state: Any, config: Any = None) -> Run | None:
        run = (config or get_config()).get("configurable", {}).get("calibrant_run")
        if isinstance(run, Run):
            _catch_up(run, state.get("calibrant_saved") if isinstance(state, dict) else None)
            return run
        if not self._has_warned:
            self._has_warned = True
            log.warning(
                'calibrant: nothing is recorded: invoke with {"configurable": {"calibrant_run": run}}'
            )
        return None


def _can_pause() -> bool:
    return "thread_id" in get_config().get("configurable", {})


def _update(run: Run | None, **changes: object) -> Update:
    return {**changes, "calibrant_saved": run.save()} if run and _can_pause() else changes


def _catch_up(run: Run, saved: Json | None) -> None:
    """Another process may have taken the run further."""

    def length(events: list[Json], fields: Json, **_: object) -> int:
        return len(events) + len(fields.get("turns", []))

    record = run._record
    with record.lock:
        is_same = saved and (saved["agent"], saved["id"]) == (run._host.agent, run.id)
        if saved and is_same and length(**saved["record"]) > length(record.events, record.fields):
            run._load(saved)


def _last_step(state: Any) -> tuple[AIMessage, dict[str, ToolMessage]]:
    """The model's latest reply, and the answers to its calls by their ids."""
    answers: dict[str, ToolMessage] = {}
    for message in reversed(state.get("messages", []) if isinstance(state, dict) else []):
        if isinstance(message, AIMessage):
            return message, answers
        if not isinstance(message, ToolMessage):
            break
        answers[message.tool_call_id] = message
    return AIMessage(""), {}


def _denials(reply: AIMessage, answers: dict[str, ToolMessage]) -> list[ToolMessage]:
    """Asks in the words of LangChain's own `HumanInTheLoopMiddleware`, which user interfaces know."""
    asked = reply.response_metadata.get(ASKED, [])
    calls = [call for call in reply.tool_calls if call["id"] in asked and call["id"] not in answers]
    decisions = [{"type": "reject", "message": NOBODY_TO_ASK} for _ in calls]
    if calls and _can_pause():
        why = "It repeats an action that was done or denied, or the judge doubts it."
        request = {
            "action_requests": [
                {"name": call["name"], "args": call["args"], "description": why} for call in calls
            ],
            "review_configs": [
                {"action_name": call["name"], "allowed_decisions": ["approve", "reject"]} for call in calls
            ],
        }
        decisions = interrupt(request)["decisions"]
    return [
        ToolMessage(
            decision.get("message") or "A person denied this call.",
            name=call["name"],
            tool_call_id=call["id"],
            status="error",
        )
        for call, decision in zip(calls, decisions, strict=True)
        if decision["type"] != "approve"
    ]


def _note_rejections(run: Run | None, state: GatesState) -> None:
    """A call that is rejected reaches no tool, and the model is told of an error."""
    if run is None:
        return
    seen, (reply, answers) = _SEEN.pop(run, set()), _last_step(state)
    for call in reply.tool_calls:
        answer = answers.get(call["id"] or "")
        if answer and answer.status == "error" and call["id"] not in seen:
            was_asked = _can_pause() and call["id"] in reply.response_metadata.get(ASKED, [])
            approved = False if was_asked else None
            run.record(
                tool=call["name"],
                args=call["args"],
                status="rejected",
                approved=approved,
                output=str(answer.text),
            )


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
    reply, structured = _last_step(state)[0], state.get("structured_response")
    if reply.invalid_tool_calls and not reply.tool_calls:
        return ""
    return str(state["messages"][-1].text) if structured is None else structured
