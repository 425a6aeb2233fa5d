"""An agent that uses Calibrant over plain HTTP, with the standard library alone.

It looks for the module of Python's own library that defines a function. It pulls its
thresholds, posts each tool call, searches on when its confidence is low, and posts a label.

    CALIBRANT_URL=http://127.0.0.1:8787 python3 examples/agent.py
"""

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
import textwrap
import urllib.request
import uuid
from pathlib import Path

AGENT = "python-finder"
URL = os.environ.get("CALIBRANT_URL", "http://127.0.0.1:8787").rstrip("/")
KEY = os.environ.get("CALIBRANT_KEY")
DEFAULT_THRESHOLDS = {"recovery": 0.5}

MODULES = {
    path.name: path.read_text(encoding="utf-8", errors="replace")
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
}


def calibrant(path, body=None):
    """Gets a path, or posts to it. None when that fails: the agent works on without the service."""
    headers = {"Content-Type": "application/json"}
    if KEY:
        headers["Authorization"] = f"Bearer {KEY}"
    data = None if body is None else json.dumps(body).encode()
    try:
        with urllib.request.urlopen(urllib.request.Request(URL + path, data, headers), timeout=5) as response:
            return json.load(response)
    except (OSError, ValueError) as error:
        print(f"calibrant: {path}: {error}", file=sys.stderr)
        return None


def grep(pattern):
    return [module for module, text in MODULES.items() if re.search(pattern, text)]


def locate(name, run, thresholds):
    """Returns the module that seems to define `name`."""
    confidences = []

    def search(pattern, recovery):
        hits = grep(pattern)
        confidences.append(1 / len(hits) if hits else 0)
        event = {
            "agent": AGENT,
            "run": run,
            "seq": len(confidences),
            "tool": "grep",
            "args": pattern,
            "hits": hits,
            "runConfidence": confidences[-1],
            "recovery": recovery,
        }
        calibrant("/v1/events", event)
        return hits

    hits = search(rf"{name}\(", recovery=False)
    if confidences[-1] < thresholds["recovery"]:
        hits = search(rf"\ndef {name}\(", recovery=True) or hits
    return hits[0] if hits else None


def main():
    thresholds = calibrant(f"/v1/agents/{AGENT}/thresholds") or DEFAULT_THRESHOLDS
    for function in [textwrap.dedent, textwrap.shorten, shutil.copytree, shutil.which, shlex.split]:
        name, run = function.__name__, str(uuid.uuid4())
        goal = f"Where is {name} defined?"
        # `policy` says which gates the run obeyed.
        calibrant("/v1/runs", {"agent": AGENT, "id": run, "goal": goal, "policy": thresholds.get("policy")})
        answer = locate(name, run, thresholds)

        # The interpreter knows the truth, so the verdict is not the agent's own.
        correct = answer == f"{function.__module__}.py"
        calibrant("/v1/labels", {"agent": AGENT, "run": run, "correct": correct, "source": "test"})
        print(f"{goal} {answer} ({'right' if correct else 'wrong'})")


if __name__ == "__main__":
    main()
