"""The guide's snippets and the example, as they are printed."""

import re

import pytest
from servers import PROJECT

PAGES = ["clients/python/README.md", "docs/python.md"]
GUIDE = "".join((PROJECT / page).read_text(encoding="utf-8") for page in PAGES)
SNIPPETS = re.findall(r"^```python\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL)

# What the guide leaves to its reader.
MODEL = """
from scripted_{framework} import call, find, read, scripted
model = scripted(call("find", word="cache"), call("read", path="cache.py"), "cache.py")
"""

# For each snippet, in order: its agent, the framework that it needs, what it prints, and its runs' calls.
EXPECTED = [
    ("support", None, "accept\n", 1),
    ("reader", None, "['LICENSE']\n", 2),
    ("fetcher", None, "accept\n", 2),
    ("solver", None, "42\n", 0),
    ("classifier", None, "Asking a person\n", 0),
    ("finder", "langchain", "accept cache.py\n", 2),
    ("finder", "openai_agents", "accept cache.py\n", 2),
]


def test_every_snippet_is_run():
    assert len(SNIPPETS) == len(EXPECTED)


@pytest.mark.parametrize(
    ("snippet", "expected"),
    list(zip(SNIPPETS, EXPECTED, strict=False)),
    ids=[framework or name for name, framework, *_ in EXPECTED],
)
def test_a_snippet_does_what_the_guide_says(python, service, agent, snippet, expected):
    name, framework, printed, calls = expected
    model = MODEL.format(framework=framework) if framework else ""
    # Under a name that has no control runs, which would decide otherwise.
    ended = python("-c", model + snippet.replace(f'agent="{name}"', f'agent="{agent}"'))
    assert (ended.stdout, ended.stderr) == (printed, "")
    assert service.get(agent, "report")["waste"]["calls"] == calls


def test_the_example_recovers_and_labels_its_runs(python, service):
    service.set("python-finder", controlShare=0)
    ended = python("examples/agent.py")
    assert ended.stderr == ""
    report = service.get("python-finder", "report")
    assert (report["labelled"], report["accuracy"]) == (5, ended.stdout.count("(right)") / 5)
    assert report["gates"]["recovery"]["runs"] > 0
