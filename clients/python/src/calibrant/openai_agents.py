"""The adapter for the OpenAI Agents SDK."""

import inspect
from collections.abc import Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from agents import (
    Agent,
    FunctionTool,
    ModelResponse,
    RunHooks,
    Runner,
    RunResult,
    RunState,
    Tool,
    get_current_span,
)
from agents.tool_context import ToolContext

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
from ._clean import RUN
from ._process import off_loop
from ._run import Run
from ._types import Json
from ._watch import Watched

__all__ = ["Ended", "run_agent"]

# Tools that the provider runs: the type of their item, and its fields for the arguments and the output.
HOSTED = {
    "web_search_call": ("action", "results"),
    "file_search_call": ("queries", "results"),
    "code_interpreter_call": ("code", "outputs"),
    "mcp_call": ("arguments", "output"),
    "image_generation_call": ("revised_prompt", "output_format"),
}

# Calls whose answer is a later item. Hooks are not told how a built-in tool ended, nor of a denial.
ANSWERED_LATER = (
    "function_call",
    "custom_tool_call",
    "shell_call",
    "local_shell_call",
    "computer_call",
    "apply_patch_call",
    "mcp_approval_request",
)

_ASKED: ContextVar[set[str]] = ContextVar("asked")
"""The ids of the calls that need a person's approval."""


@dataclass(frozen=True)
class Ended:
    decision: Decision | None
    """None while the agent waits for an approval. Pass its state to `run_agent` to go on."""
    result: RunResult | None
    """The last time that the agent answered or paused. None if it was stopped before that."""


async def run_agent(
    run: Run,
    agent: Agent[Any],
    input: Any,
    *,
    describe: Descriptions | None = None,
    max_recoveries: int = 1,
    judge: bool = False,
    **options: Any,
) -> Ended:
    """`Runner.run`, which records each tool call, ends on `stop`, and gives the feedback on `recover`.

    It pauses for approval where `run.propose` says `ask`. With `judge`, it asks `run.judge` about actions and
    answers. `options` go to `Runner.run`, whose own errors pass through.
    """
    hooks = _Hooks(run, describe or {}, judge, options.pop("hooks", None) or RunHooks())
    if isinstance(input, RunState):
        hooks.await_answers(input.get_interruptions())
    if isinstance(input, str | list):
        items = [{"role": "user", "content": input}] if isinstance(input, str) else map(_fields, input)
        note_prompt(run, [(item.get("role", ""), _text_in(item)) for item in items])
    result = None
    while True:
        outer = _ASKED.set(hooks.asked)
        try:
            result = await Runner.run(agent, input, hooks=hooks, **options)
        except _Halted:
            return Ended(run._halted_by, result)
        except BaseException as error:
            hooks.fail_open_calls(error)
            raise
        finally:
            _ASKED.reset(outer)
        hooks.end_calls(item.raw_item for item in result.new_items)
        if result.interruptions:
            return Ended(None, result)
        if note_ungated_answer(run, result.final_output):
            return Ended("accept", result)
        decision = await (run.ajudge if judge else run.aanswer)(result=result.final_output)
        prompt = recovery_prompt(run, decision, max_recoveries)
        if prompt is None:
            return Ended(decision, result)

        if options.get("previous_response_id") or options.get("auto_previous_response_id"):
            options["previous_response_id"] = result.last_response_id
        keeps_history = any(options.get(name) is not None for name in _HISTORY_OPTIONS)
        input = [*([] if keeps_history else result.to_input_list()), {"role": "user", "content": prompt}]
        agent = result.last_agent


_HISTORY_OPTIONS = ("session", "conversation_id", "previous_response_id")


class _Halted(Exception):
    """Hooks have no other way to end the loop."""


class _Approval:
    """A tool's `needs_approval`. Outside `run_agent` it says what the tool's own did."""

    def __init__(self, own: Any) -> None:
        self._own = own

    async def __call__(self, context: Any, args: Any, call_id: str) -> bool:
        if call_id in _ASKED.get(()):
            return True
        needed = self._own(context, args, call_id) if callable(self._own) else self._own
        return bool(await needed if inspect.isawaitable(needed) else needed)


class _Hooks(RunHooks[Any]):
    def __init__(self, run: Run, descriptions: Descriptions, judge: bool, theirs: RunHooks[Any]) -> None:
        self._run = run
        self._descriptions = descriptions
        self._theirs = theirs
        self._judge = judge
        self.asked: set[str] = set()
        self._unanswered: dict[str, Json] = {}
        self._open: dict[str, Watched] = {}
        self._started: dict[str, list[Watched]] = {}
        for name in dir(RunHooks):
            if name.startswith("on_") and name not in vars(_Hooks):
                setattr(self, name, getattr(theirs, name))

    def await_answers(self, interruptions: Iterable[Any]) -> None:
        """Takes the calls that a run was paused on, perhaps in another process."""
        for interruption in interruptions:
            self._ask(interruption.agent, [self._expect(_fields(interruption.raw_item))])

    async def on_llm_start(self, context: Any, agent: Any, system_prompt: Any, input_items: Any) -> None:
        self.end_calls(input_items)
        if system_prompt and not _has_turn(self._run, system_prompt):
            self._run.turn("system", system_prompt)
        if has_next_to_ask(self._run) and await self._run.anext() != "continue":
            raise _Halted
        await self._theirs.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: Any, agent: Any, response: ModelResponse) -> None:
        for item in map(_fields, response.output):
            kind = item.get("type")
            if kind in ANSWERED_LATER:
                self._expect(item)
            elif kind in HOSTED:
                error = item.get("error")
                failed = bool(error) or item.get("status") in ("failed", "incomplete")
                self._begin(item).end(error or parsed(item.get(HOSTED[kind][1])), failed=failed)
            elif kind == "message" and (text := _text_in(item)):
                self._run.turn("agent", text)
            else:
                self.end_calls([item])
        tools = {tool.name for tool in agent.tools if isinstance(tool, FunctionTool)}
        calls = {
            call_id: (item["name"], _arguments(item))
            for call_id, item in self._unanswered.items()
            if item.get("name") in tools
        }
        if calls:
            self._ask(
                agent,
                await off_loop(lambda: calls_to_approve(self._run, calls, self._descriptions, self._judge)),
            )
        await self._theirs.on_llm_end(context, agent, response)

    async def on_tool_start(self, context: Any, agent: Any, tool: Tool) -> None:
        await self._theirs.on_tool_start(context, agent, tool)
        if isinstance(context, ToolContext):
            self._unanswered.pop(context.tool_call_id, None)
            args, approved = parsed(context.tool_arguments), context.tool_call_id in self.asked
            call = begin_call(self._run, tool.name, args, self._descriptions, approved)
            self._started.setdefault(context.tool_call_id, []).append(call)

    async def on_tool_end(self, context: Any, agent: Any, tool: Tool, result: Any) -> None:
        if isinstance(context, ToolContext) and (calls := self._started.get(context.tool_call_id)):
            calls.pop(0).end(parsed(result), failed=_has_failed(tool, result))
        await self._theirs.on_tool_end(context, agent, tool, result)

    def end_calls(self, items: Iterable[object]) -> None:
        """Records the calls that these items answer, unless a hook has."""
        for item in map(_fields, items if self._unanswered else ()):
            call_id = item.get("approval_request_id") or item.get("call_id") or item.get("id", "")
            is_answer = item.get("type", "").endswith(("_output", "_response"))
            asked = self._unanswered.pop(call_id, None) if is_answer else None
            output = parsed(item.get("output"))
            is_handoff = isinstance(output, dict) and list(output) == ["assistant"]
            # An MCP call that is approved comes as an item of its own.
            if asked is None or is_handoff or item.get("approve"):
                continue
            call = self._open.pop(call_id)
            if "name" in asked:
                approved = False if call_id in self.asked else None
                self._run.record(
                    tool=asked["name"],
                    args=_arguments(asked),
                    status="rejected",
                    approved=approved,
                    output=output,
                )
            else:
                shown = None if asked["type"] == "computer_call" else output
                call.end(shown, failed=item.get("status") in ("failed", "incomplete"))

    def fail_open_calls(self, error: BaseException) -> None:
        done = getattr(getattr(error, "run_data", None), "new_items", [])
        self.end_calls(item.raw_item for item in done)
        built_in = [self._open[call_id] for call_id, item in self._unanswered.items() if "name" not in item]
        self._unanswered.clear()
        for call in [*built_in, *(call for calls in self._started.values() for call in calls)]:
            call.end(error.__cause__ or error, failed=True)

    def _expect(self, item: Json) -> str:
        call_id: str = item.get("call_id") or item["id"]
        self._unanswered[call_id], self._open[call_id] = item, self._begin(item)
        return call_id

    def _ask(self, agent: Agent[Any], call_ids: list[str]) -> None:
        """The SDK takes no list of calls to pause on, so their tools are made to look here."""
        self.asked.update(call_ids)
        names = {self._unanswered[call_id].get("name") for call_id in call_ids}
        for tool in agent.tools:
            if (
                isinstance(tool, FunctionTool)
                and tool.name in names
                and not isinstance(tool.needs_approval, _Approval)
            ):
                tool.needs_approval = _Approval(tool.needs_approval)

    def _begin(self, item: Json) -> Watched:
        name = item.get("name") or item["type"].removesuffix("_call")
        return begin_call(self._run, name, _arguments(item), self._descriptions)


def _has_turn(run: Run, text: str) -> bool:
    kept = run._host.clean(RUN, {"goal": text}).get("goal")
    return any(turn["text"] == kept for turn in run._record.fields.get("turns", []))


def _fields(item: Any) -> Json:
    return item if isinstance(item, dict) else dict(item.model_dump(exclude_none=True))


def _arguments(item: Json) -> object:
    hosted = HOSTED.get(item["type"])
    names = hosted[:1] if hosted else ("arguments", "action", "actions", "operation", "input")
    return parsed(next((item[name] for name in names if name in item), None))


def _text_in(item: Json) -> str:
    content = item.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(filter(None, (part.get("text") or part.get("refusal") for part in content)))


def _has_failed(tool: Tool, result: object) -> bool:
    """The SDK turns a tool's error into a result. With tracing off, only its wording tells."""
    span = get_current_span()
    if span is not None and span.span_data.type in ("function", "custom") and span.error:
        return True
    openings = ("An error occurred while ", f"Tool '{tool.name}' timed out after ")
    return isinstance(result, str) and result.startswith(openings)
