"""The adapter inside the real framework, with a scripted model."""

import asyncio

import pytest
from agents import (
    Agent,
    ApplyPatchResult,
    ApplyPatchTool,
    RunConfig,
    RunHooks,
    RunState,
    ShellCallOutcome,
    ShellCommandOutput,
    ShellResult,
    ShellTool,
    SQLiteSession,
    UserError,
    function_tool,
)
from scripted_openai_agents import call, find, item, read, scripted

from calibrant.openai_agents import run_agent

GOAL = "Where is the cache?"
EXITED = {"type": "exit", "exit_code": 0}
LOOKS = (call("find", word="cache"), call("read", path="cache.py"))


def ask(run, model, tools=(find, read), **options):
    return asyncio.run(run_agent(run, Agent("finder", model=model, tools=list(tools)), GOAL, **options))


def test_calls_are_recorded_and_a_good_answer_is_accepted(client, stored, errors):
    with client.start(goal=GOAL) as run:
        ended = ask(run, scripted(*LOOKS, "cache.py"), describe={"find": lambda paths, args: {"hits": paths}})

    assert (ended.decision, ended.result.final_output) == ("accept", "cache.py")
    held = stored(run)
    found, was_read, draft = held["events"]
    assert (
        found.items()
        >= {"tool": "find", "args": {"word": "cache"}, "hits": ["cache.py"], "matches": 1}.items()
    )
    assert was_read["output"] == "class Cache"
    assert draft["draft"] == held["result"] == "cache.py"
    assert errors == []


@pytest.mark.parametrize("history", ["input", "session", "server"])
def test_recover_feeds_the_findings_back_and_marks_the_later_calls(client, stored, history):
    options = {"session": {"session": SQLiteSession("1")}, "server": {"auto_previous_response_id": True}}
    model = scripted("main.py", *LOOKS, "cache.py")
    with client.start(goal=GOAL) as run:
        ended = ask(run, model, **options.get(history, {}))

    *earlier, prompt = model.requests[1]["input"]
    assert "Use a tool to gather evidence" in prompt["content"]
    assert len(earlier) == (0 if history == "server" else 2)
    assert model.requests[1].get("previous_response_id") == ("resp_1" if history == "server" else None)
    assert (ended.decision, ended.result.final_output) == ("accept", "cache.py")
    assert [event.get("recovery") for event in stored(run)["events"]] == [None, True, True, True]


def test_recoveries_are_limited(client):
    ended = ask(client.start(), scripted("one", "two", "three", "four"), max_recoveries=2)
    assert (ended.decision, ended.result.final_output) == ("recover", "three")


def test_stop_ends_the_loop_before_the_next_model_call(client, stored, service, agent):
    service.set(agent, defaultStop=0.4)
    model = scripted(call("find", word="nothing"), "never said")
    with client.start(goal=GOAL) as run:
        ended = ask(run, model)
    assert (ended.decision, ended.result, len(model.requests)) == ("stop", None, 1)
    assert stored(run)["outcome"] == "stopped"


def test_a_run_that_only_records_is_never_held_back(client, stored, service, agent):
    service.set(agent, defaultStop=0.4)
    with client.start(gated=False) as run:
        assert ask(run, scripted(call("find", word="nothing"), "a guess")).decision == "accept"
    assert stored(run)["result"] == "a guess"


@pytest.mark.parametrize("tracing_disabled", [False, True])
def test_every_way_for_a_call_to_fail_is_an_error(client, stored, service, agent, tracing_disabled):
    @function_tool(timeout=0.01)
    async def slow() -> None:
        await asyncio.sleep(60)

    @function_tool(failure_error_function=None)
    def crash() -> str:
        raise OSError("the disk is gone")

    service.set(agent, mutedFindings=["stuck"])
    model = scripted(call("read", path="missing.py"), call("read", file=1), call("slow"), call("crash"))
    with pytest.raises(UserError, match="the disk is gone"), client.start() as run:
        ask(run, model, [read, slow, crash], run_config=RunConfig(tracing_disabled=tracing_disabled))

    held = stored(run)
    assert [event["status"] for event in held["events"]] == ["error"] * 4
    assert (held["events"][3]["output"], held["outcome"]) == ("OSError: the disk is gone", "crashed")


def test_an_error_in_the_agents_own_words_is_known_by_its_span(client, stored):
    @function_tool(failure_error_function=lambda context, error: "Sorry.")
    def polite() -> str:
        raise OSError

    run = client.start()
    ask(run, scripted(call("polite"), "No idea."), [polite], max_recoveries=0)
    assert stored(run)["events"][0].items() >= {"status": "error", "output": "Sorry."}.items()


def test_parallel_hosted_and_built_in_calls_keep_their_own_arguments(client, stored):
    search = item("web_search_call", action={"type": "search", "query": "cache"})
    shell = item("shell_call", call_id="s1", action={"commands": ["ls"]})
    model = scripted([search, call("find", word="cache"), call("find", word="main")], shell, "cache.py")
    run = client.start()
    ask(run, model, [find, ShellTool(executor=lambda request: "cache.py")], max_recoveries=0)

    calls = [(event["tool"], event["args"], event.get("output")) for event in stored(run)["events"][:-1]]
    assert sorted(calls, key=str) == [
        ("find", {"word": "cache"}, ["cache.py"]),
        ("find", {"word": "main"}, ["main.py"]),
        ("shell", {"commands": ["ls"]}, [{"stdout": "cache.py", "stderr": "", "outcome": EXITED}]),
        ("web_search", {"type": "search", "query": "cache"}, None),
    ]


def statuses(held):
    calls = [event["tool"] for event in held["events"] if "tool" in event]
    return [(tool, scored["status"]) for tool, scored in zip(calls, held["assessment"]["calls"], strict=True)]


def test_timeouts_failed_patches_and_hosted_tools_are_no_successes(client, stored):
    class Editor:
        def update_file(self, operation):
            return ApplyPatchResult(status="failed", output="Invalid context")

        create_file = delete_file = update_file

    slow = ShellResult(output=[ShellCommandOutput(stdout="..", outcome=ShellCallOutcome(type="timeout"))])
    red = {"stdout": "1 failed in 1s", "stderr": "", "outcome": {"type": "exit", "exit_code": 1}}
    model = scripted(
        item("shell_call", call_id="s1", action={"commands": ["pytest"]}),
        item("apply_patch_call", call_id="p1", operation={"type": "update_file", "path": "a", "diff": "-"}),
        [
            item("web_search_call", action={"type": "search", "query": "tax"}, status="incomplete"),
            item("image_generation_call", status="failed"),
            item("shell_call", call_id="s2", action={"commands": ["pytest -q"]}),
            item("shell_call_output", call_id="s2", output=[red]),
            "Fixed.",
        ],
        "Fixed.",
    )
    run = client.start(gated=False)
    ask(run, model, [ShellTool(executor=lambda request: slow), ApplyPatchTool(editor=Editor())])
    assert statuses(stored(run)) == [
        ("shell", "error"),
        ("apply_patch", "error"),
        ("web_search", "error"),
        ("image_generation", "error"),
        ("shell", "failed"),
    ]


def test_the_conversation_is_kept_once_and_in_order(client, stored):
    async def work():
        first = await run_agent(run, agent, "Hello")
        await run_agent(run, agent, [*first.result.to_input_list(), {"role": "user", "content": GOAL}])

    model = scripted("Hi.", ["Looking.", LOOKS[0]], "cache.py")
    run, agent = (
        client.start(gated=False),
        Agent("finder", model=model, tools=[find], instructions="Be brief."),
    )
    asyncio.run(work())
    assert [tuple(turn.values()) for turn in stored(run)["turns"]] == [
        ("user", "Hello", 0),
        ("system", "Be brief.", 0),
        ("agent", "Hi.", 0),
        ("user", GOAL, 1),
        ("agent", "Looking.", 1),
        ("agent", "cache.py", 2),
    ]


def test_the_agents_own_hooks_still_run_and_a_handoff_keeps_its_recovery(client, stored):
    heard = []

    class Hooks(RunHooks):
        async def on_handoff(self, context, from_agent, to_agent):
            heard.append(to_agent.name)

        async def on_tool_end(self, context, agent, tool, result):
            heard.append(tool.name)

    expert = Agent("expert", model=scripted("main.py", *LOOKS, "cache.py"), tools=[find, read])
    triage = Agent("triage", model=scripted(call("transfer_to_expert")), handoffs=[expert])
    ended = asyncio.run(run_agent(client.start(goal=GOAL), triage, GOAL, hooks=Hooks()))
    assert (ended.decision, heard) == ("accept", ["expert", "find", "read"])


@pytest.mark.parametrize(("verdict", "status"), [("approve", "ok"), ("reject", "rejected")])
def test_a_pause_for_approval_is_no_answer(client, stored, verdict, status):
    @function_tool(needs_approval=True)
    def erase() -> str:
        return "erased"

    async def work():
        paused = await run_agent(run, cleaner, "Clean up")
        assert paused.decision is None
        state = paused.result.to_state()
        getattr(state, verdict)(paused.result.interruptions[0])
        await run_agent(run, cleaner, state, max_recoveries=0)

    run, cleaner = client.start(), Agent("cleaner", model=scripted(call("erase"), "Done."), tools=[erase])
    asyncio.run(work())
    assert [event.get("tool") or event["draft"] for event in stored(run)["events"]] == ["erase", "Done."]
    assert statuses(stored(run)) == [("erase", status)]


def test_the_agent_answers_without_a_service(connect, proxy):
    proxy.fault = lambda request: request.hang_up()
    ended = ask(connect(url=proxy.url).start(), scripted(*LOOKS, "cache.py"))
    assert (ended.decision, ended.result.final_output) == ("accept", "cache.py")


def shop(*replies):
    """An agent as a new process would build it, and what it has paid."""
    paid = []

    @function_tool
    def refund(order: str) -> str:
        paid.append(order)
        return "refunded"

    return Agent("shop", instructions="Be kind.", model=scripted(*replies), tools=[refund]), paid


@pytest.mark.parametrize("verdict", ["approve", "reject", None])
@pytest.mark.parametrize("at_once", [False, True])
def test_a_second_refund_waits_for_a_person_in_another_process(client, stored, verdict, at_once):
    calls = [call("refund", order="A1") for _ in range(2)]
    (first, paid), (second, paid_again) = shop(*([calls] if at_once else calls)), shop("Refunded.")

    async def work():
        run = client.start()
        paused = await run_agent(run, first, "Refund A1")
        assert (paused.decision, paid) == (None, ["A1"])
        state, run = (
            await RunState.from_json(second, paused.result.to_state().to_json()),
            client.resume(run.save()),
        )
        if verdict:
            getattr(state, verdict)(state.get_interruptions()[0])
        return run, await run_agent(run, second, state)

    run, ended = asyncio.run(work())
    held = stored(run)
    assert (ended.decision, len(paid_again)) == (verdict and "accept", verdict == "approve")
    assert [label["correct"] for label in held["labels"]] == ([verdict == "approve"] if verdict else [])
    assert [turn["text"] for turn in held["turns"]].count("Be kind.") == 1


def test_the_judge_is_asked_about_calls_and_answers(connect, proxy, judge):
    client = connect(url=proxy.url)
    agent, paid = shop(call("refund", order="A1"))
    assert asyncio.run(run_agent(client.start(), agent, "Refund A1", judge=True)).decision is None
    assert paid == []

    agent, _ = shop("", "Refunded.")
    asyncio.run(run_agent(client.start(), agent, "Refund A1", judge=True))
    assert judge.REASON in agent.model.requests[1]["input"][-1]["content"]
