"""The client checks fields itself, so its lists must keep up with the service's."""

import json
import subprocess
from typing import get_args

import pytest
from servers import PROJECT

from calibrant import _clean, _limits, _types

NOT_GIVEN = {"policy", "gated", "undated", "decisions"}


@pytest.fixture(scope="module")
def contract():
    program = """
      const load = (name) => import(`./dist/contract/${name}.js`);
      const [run, limits, words, assessment, choice, thresholds] = await Promise.all(
        'run limits vocabulary assessment choice thresholds'.split(' ').map(load));
      const schemas = Object.entries({ ...run, ...assessment, ...choice, ...thresholds });
      const fields = schemas.map(([name, { shape }]) => [name, Object.keys(shape ?? {})]);
      console.log(JSON.stringify({ ...Object.fromEntries(fields), ...limits.LIMITS, ...words }));
    """
    return json.loads(subprocess.check_output(["node", "--input-type=module", "-e", program], cwd=PROJECT))


def fields_of(*typed):
    return {_clean.API_NAMES.get(name, name) for each in typed for name in each.__annotations__}


def test_the_fields_are_the_services(contract):
    assert set(_clean.EVENT) == fields_of(_types.Call) == set(contract["eventSchema"]) - {"seq"}
    assert set(_clean.RUN) == set(contract["runFieldsSchema"]) - NOT_GIVEN | {"id"}
    assert set(_clean.RUN) == fields_of(_types.Start, _types.Ending) | {"version"}
    assert set(_clean.LABEL) == set(contract["loneLabelSchema"]) - {"agent"}
    assert set(_clean.LABEL) == fields_of(_types.Label) | {"run", "correct"}
    assert fields_of(_types.Assessment) == set(contract["assessmentSchema"]) - {"steps"}
    assert fields_of(_types.Choice) == set(contract["choiceSchema"])
    assert fields_of(_types.Thresholds) == set(contract["thresholdsSchema"])


def test_the_words_and_the_limits_are_the_services(contract):
    ours = {
        "EVENT_KINDS": list(get_args(_types.Kind)),
        "EVENT_STATUSES": list(get_args(_types.Status)),
        "OUTCOMES": list(get_args(_types.Outcome)),
        "LABEL_SOURCES": list(get_args(_types.Source)),
        "SCORE_NAMES": list(get_args(_types.Score)),
        "runEvents": _limits.RUN_EVENTS,
        "runTurns": _limits.RUN_TURNS,
        "runDecisions": _limits.RUN_DECISIONS,
        "jsonDepth": _limits.JSON_DEPTH,
        "nameCharacters": _limits.NAME_CHARACTERS,
        "signals": _limits.SIGNALS,
        "attempts": _limits.ATTEMPTS,
        "textCharacters": _limits.TEXT_CHARACTERS,
        "sentCharacters": _limits.SENT_CHARACTERS,
    }
    assert ours == {name: contract[name] for name in ours}
