"""The adapter for the OpenAI Agents SDK."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from agents import Agent, ModelResponse, RunHooks, Runner, RunResult, Tool, get_current_span
from agents.tool_context import ToolContext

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

_UNANSWERED: WeakKeyDictionary[Run, dict[str, Json]] = WeakKeyDictionary()
"""Such calls by their ids. They are kept with the run, since one may wait for an approval."""

_INSTRUCTIONS: WeakKeyDictionary[Run, str] = WeakKeyDictionary()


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
    **options: Any,
) -> Ended:
    """`Runner.run`, which records each tool call, ends on `stop`, and feeds the findings back on `recover`.

    `options` go to `Runner.run`, whose own errors pass through.
    """
    hooks = _Hooks(run, describe or {}, options.pop("hooks", None) or RunHooks())
    if isinstance(input, str | list):
        items = [{"role": "user", "content": input}] if isinstance(input, str) else map(_fields, input)
        note_prompt(run, [(item.get("role", ""), _text_in(item)) for item in items])
    result = None
    while True:
        try:
            result = await Runner.run(agent, input, hooks=hooks, **options)
        except _Halted:
            return Ended(run._halted_by, result)
        except BaseException as error:
            hooks.fail_open_calls(error)
            raise
        hooks.end_calls(item.raw_item for item in result.new_items)
        if result.interruptions:
            return Ended(None, result)
        if note_ungated_answer(run, result.final_output):
            return Ended("accept", result)
        decision = await run.aanswer(result=result.final_output)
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


class _Hooks(RunHooks[Any]):
    def __init__(self, run: Run, descriptions: Descriptions, theirs: RunHooks[Any]) -> None:
        self._run = run
        self._descriptions = descriptions
        self._theirs = theirs
        self._unanswered = _UNANSWERED.setdefault(run, {})
        self._open = {call_id: self._begin(item) for call_id, item in self._unanswered.items()}
        self._started: dict[str, list[Watched]] = {}
        for name in dir(RunHooks):
            if name.startswith("on_") and name not in vars(_Hooks):
                setattr(self, name, getattr(theirs, name))

    async def on_llm_start(self, context: Any, agent: Any, system_prompt: Any, input_items: Any) -> None:
        self.end_calls(input_items)
        if system_prompt and system_prompt != _INSTRUCTIONS.get(self._run):
            _INSTRUCTIONS[self._run] = system_prompt
            self._run.turn("system", system_prompt)
        if has_next_to_ask(self._run) and await self._run.anext() != "continue":
            raise _Halted
        await self._theirs.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: Any, agent: Any, response: ModelResponse) -> None:
        for item in map(_fields, response.output):
            kind = item.get("type")
            if kind in ANSWERED_LATER:
                call_id = item.get("call_id") or item["id"]
                self._unanswered[call_id], self._open[call_id] = item, self._begin(item)
            elif kind in HOSTED:
                error = item.get("error")
                failed = bool(error) or item.get("status") in ("failed", "incomplete")
                self._begin(item).end(error or parsed(item.get(HOSTED[kind][1])), failed=failed)
            elif kind == "message" and (text := _text_in(item)):
                self._run.turn("agent", text)
            else:
                self.end_calls([item])
        await self._theirs.on_llm_end(context, agent, response)

    async def on_tool_start(self, context: Any, agent: Any, tool: Tool) -> None:
        await self._theirs.on_tool_start(context, agent, tool)
        if isinstance(context, ToolContext):
            self._unanswered.pop(context.tool_call_id, None)
            call = begin_call(self._run, tool.name, parsed(context.tool_arguments), self._descriptions)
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
                self._run.record(tool=asked["name"], args=_arguments(asked), status="rejected", output=output)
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

    def _begin(self, item: Json) -> Watched:
        name = item.get("name") or item["type"].removesuffix("_call")
        return begin_call(self._run, name, _arguments(item), self._descriptions)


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
