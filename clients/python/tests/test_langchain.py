"""The adapter inside the real framework, with a scripted model."""

import asyncio
import dataclasses
import re

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, ModelCallLimitMiddleware
from langchain.agents.structured_output import ToolStrategy
from langchain.tools import ToolRuntime
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt
from scripted_langchain import call, find, read, scripted
from servers import PROJECT

from calibrant.langchain import Gates, visible

GOAL = "Where is the cache?"


def given(run, **more):
    return {"messages": [("user", GOAL)]}, {"configurable": {"calibrant_run": run, **more}}


@pytest.fixture(params=["invoke", "ainvoke"])
def ask(request):
    def invoke(run, replies, tools=(find, read), gates=None, **options):
        graph = create_agent(scripted(*replies), tools, middleware=[gates or Gates()], **options)
        output = getattr(graph, request.param)(*given(run))
        return asyncio.run(output) if request.param == "ainvoke" else output

    return invoke


def test_calls_are_recorded_and_a_good_answer_is_accepted(ask, client, stored, errors):
    gates = Gates({"find": lambda paths, args: {"hits": paths}, "read": {"stage": "check"}})
    with client.start(goal=GOAL) as run:
        output = ask(
            run, [call("find", word="cache"), call("read", path="cache.py"), "cache.py"], gates=gates
        )

    assert output["calibrant_decision"] == "accept"
    held = stored(run)
    found, was_read, draft = held["events"]
    assert (
        found.items()
        >= {"tool": "find", "args": {"word": "cache"}, "hits": ["cache.py"], "matches": 1}.items()
    )
    assert (was_read["output"], was_read["stage"]) == ("class Cache", "check")
    assert draft["draft"] == held["result"] == "cache.py"
    assert errors == []


def test_recover_feeds_the_findings_back_and_marks_the_later_calls(ask, client, stored):
    with client.start(goal=GOAL) as run:
        output = ask(run, ["main.py", call("find", word="cache"), call("read", path="cache.py"), "cache.py"])

    assert output["messages"][2].type == "human"
    assert "Use a tool to gather evidence" in output["messages"][2].text
    assert (output["calibrant_decision"], output["messages"][-1].text) == ("accept", "cache.py")
    assert [(event.get("draft"), event.get("recovery")) for event in stored(run)["events"]] == [
        ("main.py", None),
        (None, True),
        (None, True),
        ("cache.py", True),
    ]


def test_recoveries_are_limited(ask, client):
    output = ask(client.start(), ["one", "two", "three", "four"], gates=Gates(max_recoveries=2))
    assert (output["calibrant_decision"], output["messages"][-1].text) == ("recover", "three")


def test_stop_ends_the_loop_before_the_next_model_call(ask, client, stored, service, agent):
    service.set(agent, defaultStop=0.4)
    with client.start(goal=GOAL) as run:
        output = ask(run, [call("find", word="nothing"), "never said"])
    assert (output["calibrant_decision"], output["messages"][-1].type) == ("stop", "tool")
    assert stored(run)["outcome"] == "stopped"
    assert "result" not in stored(run)


def test_an_agent_that_goes_round_in_circles_is_escalated(ask, client):
    run = client.start(goal=GOAL)
    output = ask(run, [call("find", word="cache") for _ in range(20)])
    assert output["calibrant_decision"] == "escalate"
    assert "looping" in [finding["code"] for finding in run.findings]


def test_a_run_that_only_records_is_never_held_back(ask, client, stored, service, agent):
    service.set(agent, defaultStop=0.4)
    with client.start(gated=False) as run:
        output = ask(run, [call("find", word="nothing"), "a guess"])
    assert output["calibrant_decision"] == "accept"
    assert stored(run)["result"] == "a guess"


def test_every_way_for_a_call_to_fail_is_an_error(ask, client, stored, service, agent):
    @tool
    def crash() -> str:
        """Fails with an error that nothing handles."""
        raise OSError("the disk is gone")

    service.set(agent, mutedFindings=["stuck"])
    replies = [call("read", path="missing.py"), call("read", file=1), call("unknown"), call("crash")]
    with pytest.raises(OSError, match="the disk is gone"), client.start() as run:
        ask(run, replies, tools=[read, crash])

    held = stored(run)
    assert [event["status"] for event in held["events"]] == ["error"] * 4
    assert (held["events"][3]["output"], held["outcome"]) == ("OSError: the disk is gone", "crashed")


def test_commands_and_the_providers_own_calls_are_recorded(ask, client, stored):
    @tool
    def note(runtime: ToolRuntime) -> Command:
        """Answers through the graph's state."""
        return Command(update={"messages": [ToolMessage("noted", tool_call_id=runtime.tool_call_id)]})

    searched = [
        {"type": "server_tool_call", "id": "s1", "name": "web_search", "args": {"query": "cache"}},
        {"type": "server_tool_result", "tool_call_id": "s1", "status": "success", "output": ["a page"]},
        {"type": "text", "text": "On a page."},
    ]
    run = client.start()
    ask(run, [call("note"), AIMessage(searched)], tools=[note], gates=Gates(max_recoveries=0))
    assert [(event.get("tool"), event.get("output")) for event in stored(run)["events"]] == [
        ("note", "noted"),
        ("web_search", ["a page"]),
        (None, None),
    ]


def test_a_structured_answer_is_the_result_and_can_be_recovered(ask, client, stored):
    @dataclasses.dataclass
    class Place:
        path: str

    replies = [call("Place", path="a.py"), call("find", word="cache"), call("read", path="cache.py")]
    with client.start(goal=GOAL) as run:
        output = ask(run, [*replies, call("Place", path="cache.py")], response_format=ToolStrategy(Place))
    assert output["structured_response"] == Place("cache.py")
    assert stored(run)["result"] == {"path": "cache.py"}


def test_an_interrupted_call_is_recorded_once_when_it_resumes(client, stored):
    @tool
    def confirm() -> str:
        """Asks a person."""
        return interrupt("Sure?")

    model, gates = scripted(call("confirm"), "done"), Gates(max_recoveries=0)
    graph = create_agent(model, [confirm], middleware=[gates], checkpointer=InMemorySaver())
    run = client.start()
    question, config = given(run, thread_id="1")
    assert "__interrupt__" in graph.invoke(question, config)
    graph.invoke(Command(resume="yes"), config)
    assert [event["output"] for event in stored(run)["events"] if "tool" in event] == ["yes"]


def test_a_graph_built_by_hand_records_through_its_tool_node(client, stored, service, agent):
    service.set(agent, defaultStop=0.4)
    model, gates = scripted(call("find", word="nothing"), "never said"), Gates()
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode([find], wrap_tool_call=gates.wrap_tool_call))
    graph.add_edge(START, "model").add_edge("model", "tools")
    graph.add_conditional_edges("tools", lambda _: "model" if run.next() == "continue" else END)
    with client.start() as run:
        graph.compile().invoke(*given(run))
    assert ([event["tool"] for event in stored(run)["events"]], stored(run)["outcome"]) == (
        ["find"],
        "stopped",
    )


def test_the_agent_answers_without_a_service_and_without_a_run(ask, connect, proxy, caplog):
    proxy.fault = lambda request: request.hang_up()
    for run in (connect(url=proxy.url).start(), None):
        output = ask(run, [call("find", word="cache"), "cache.py"])
        assert (output["calibrant_decision"], output["messages"][-1].text) == ("accept", "cache.py")
    assert caplog.text.count("nothing is recorded") == 1


def test_the_conversation_is_kept_with_the_prompt_for_recovery(ask, client, stored):
    run = client.start()
    ask(run, ["main.py", call("find", word="cache"), "cache.py"])
    turns = stored(run)["turns"]
    assert [(turn["role"], turn["after"]) for turn in turns] == [
        ("user", 0),
        ("agent", 0),
        ("system", 1),
        ("agent", 2),
    ]
    assert (turns[0]["text"], turns[-1]["text"]) == (GOAL, "cache.py")


def test_a_call_that_a_person_rejects_is_recorded_so(client, stored):
    middleware = [Gates(), HumanInTheLoopMiddleware({"read": True})]
    model = scripted(call("read", path="cache.py"), "Not read.")
    graph = create_agent(model, [read], middleware=middleware, checkpointer=InMemorySaver())
    run = client.start(gated=False)
    asked, config = given(run, thread_id="1")
    graph.invoke(asked, config)
    graph.invoke(Command(resume={"decisions": [{"type": "reject", "message": "Not that one."}]}), config)
    event = stored(run)["events"][0]
    assert (event["tool"], event["status"], event["output"]) == ("read", "rejected", "Not that one.")


@pytest.fixture
def refund():
    @tool
    def refund(order: str) -> str:
        """Pays an order back."""
        refund.metadata["paid"].append(order)
        return "refunded"

    refund.metadata = {"paid": []}
    return refund


def both(*replies):
    return AIMessage("", tool_calls=[each for reply in replies for each in reply.tool_calls])


@pytest.mark.parametrize("verdict", ["approve", "reject"])
@pytest.mark.parametrize("at_once", [False, True])
def test_a_second_refund_waits_for_a_person_in_another_process(
    connect, stored, refund, errors, verdict, at_once
):
    calls = [call("refund", order="A1") for _ in range(2)]
    model = scripted(*([both(*calls)] if at_once else calls), "Refunded.")
    graph = create_agent(model, [refund], middleware=[Gates()], checkpointer=InMemorySaver())
    paused = graph.invoke(*given(connect().start(id="chat"), thread_id="1"))
    assert [each["args"] for each in paused["__interrupt__"][0].value["action_requests"]] == [{"order": "A1"}]

    with connect() as second:
        run = second.start(id="chat")
        answer = Command(resume={"decisions": [{"type": verdict}]})
        output = asyncio.run(graph.ainvoke(answer, given(run, thread_id="1")[1]))
    held = stored(run)
    assert len(refund.metadata["paid"]) == (2 if verdict == "approve" else 1)
    assert output["calibrant_decision"] == "accept"
    assert ([event["seq"] for event in held["events"]], errors) == ([1, 2, 3], [])
    assert [label["correct"] for label in held["labels"]] == [verdict == "approve"]


def test_with_no_checkpointer_a_second_refund_is_refused(ask, client, stored, refund):
    run = client.start()
    ask(run, [call("refund", order="A1"), call("refund", order="A1"), "Refunded."], tools=[refund])
    held = stored(run)
    assert (refund.metadata["paid"], held["events"][1]["status"], held["labels"]) == (["A1"], "rejected", [])


def test_each_turn_may_recover_and_the_user_sees_no_draft(client):
    model = scripted(
        "What are you looking for?", "a.py", "b.py", "c.py", call("find", word="cache"), "cache.py"
    )
    graph = create_agent(model, [find], middleware=[Gates()], checkpointer=InMemorySaver())
    question, config = given(client.start(), thread_id="1")
    outputs = [graph.invoke(question, config) for _ in range(3)]
    assert [output["calibrant_decision"] for output in outputs] == ["accept", "recover", "accept"]
    said = [each.text for each in visible(outputs[-1]["messages"]) if each.text and each.type != "tool"]
    assert said == [GOAL, "What are you looking for?", GOAL, "b.py", GOAL, "cache.py"]


def test_the_manuals_stream_shows_only_what_is_accepted(client, capsys):
    [snippet] = re.findall(r"```python\n(.*?)```", (PROJECT / "docs/conversations.md").read_text(), re.DOTALL)
    agent = create_agent(
        scripted("main.py", call("find", word="cache"), "cache.py"), [find], middleware=[Gates()]
    )
    question, config = given(client.start())
    exec(snippet, {"agent": agent, "given": question, "config": config})
    assert capsys.readouterr().out == "cache.py\n"


def test_an_empty_reply_and_an_invalid_call_are_sent_back(ask, client, stored):
    invalid = AIMessage(
        "On it.", invalid_tool_calls=[{"name": "find", "args": "{", "id": "1", "error": None}]
    )
    for reply in ("", invalid):
        run = client.start()
        output = ask(run, [call("find", word="cache"), reply, "cache.py"])
        assert output["messages"][-1].text == "cache.py"
        assert stored(run)["decisions"][0]["decidedBy"] == "no_answer"
    assert stored(run)["events"][1]["status"] == "error"
    assert output["messages"][-3].tool_call_id == "1"


def test_the_frameworks_notice_of_a_limit_is_no_answer(client):
    middleware = [Gates(), ModelCallLimitMiddleware(run_limit=1)]
    graph = create_agent(scripted(call("find", word="cache")), [find], middleware=middleware)
    assert graph.invoke(*given(client.start()))["calibrant_decision"] == "escalate"


def test_the_judge_is_asked_about_calls_and_answers(ask, connect, proxy, judge, refund):
    replies = [call("refund", order="A1"), "Refunded.", "It could not be refunded."]
    output = ask(connect(url=proxy.url).start(), replies, tools=[refund], gates=Gates(judge=True))
    assert refund.metadata["paid"] == []
    assert judge.REASON in output["messages"][-2].text


def test_the_example_refunds_exactly_once(python, service):
    service.set("refunds", controlShare=0)
    ended = python("examples/refunds.py")
    *lines, last = ended.stdout.splitlines()
    assert lines == [
        "User: I want my money back.",
        "Agent: Of course. What is your order number?",
        "User: A1",
        "  (the bank pays 61)",
        "  (waiting for a reviewer: refund_order {'order_id': 'A1', 'amount': 61})",
        "Reviewer: reject",
        "Agent: I have refunded 61, and the receipt is on its way to ann@example.com.",
    ]
    assert ended.stderr == ""
    held = service.run("refunds", last.removeprefix("Run: "))
    assert [event["seq"] for event in held["events"]] == list(range(1, 9))
    assert [decision["action"] for decision in held["decisions"]] == ["recover", "accept"]
