// Where runs and calls go wrong.

import { FINDING_MEANINGS } from '../../contract/vocabulary.js';
import { MOST_ROWS } from '../aggregate/counting.js';
import { toolTrait } from '../patterns/traits.js';
import { counted, decimal, percent, signed } from '../present/format.js';
import { doubtText } from '../present/runs.js';
import { accuracyCells, type Sections } from '../present/table.js';

export const FAILURES: Sections = {
  'Wrong runs, newest first': ({ doubts = [] }) => ({ notes: doubts.map(doubtText) }),

  Errors: ({ errors }) => ({
    key: 'Errors that differ only in ids, amounts and names count as one. An unresolved run has no later call of the tool that works.',
    rows: errors.map(({ id, example, tool, runs, unresolved, trend }) => ({
      error: example,
      tool,
      runs: { count: runs, filters: { pattern: id } },
      unresolved,
      lately: trend,
    })),
  }),

  'Tasks that always fail': ({ failingTasks: { count, tasks } }) => ({
    key: `${counted(count, 'task')} had several labelled attempts, and none was right.${count > tasks.length ? ` These are the ${tasks.length} tried most.` : ''}`,
    rows: tasks.map(({ task, wrong }) => ({
      task,
      runs: { count: wrong, filters: { task, correct: 'false' } },
    })),
  }),

  'Findings in runs': ({ gates }) => ({
    key: 'A finding that decides holds a run back, whatever its scores.',
    rows: gates.findings.map(({ code, decides, muted, runs, disturbed, caught }) => ({
      finding: `${code}: ${FINDING_MEANINGS[code]}`,
      role: decides ? (muted ? 'muted' : 'decides') : 'informs',
      runs: { count: runs, filters: { finding: code } },
      'of correct': percent(disturbed),
      'of wrong': percent(caught),
    })),
  }),

  Intents: ({ intents }) => ({
    key: `An intent is a kind of request, as posted or as inferred from the goal. Of the ${MOST_ROWS} largest, those most surely bad come first.`,
    rows: (intents.length > 1 ? intents : [])
      .toSorted((a, b) => (a.high ?? 2) - (b.high ?? 2))
      .map(({ intent, falseSuccess, ...part }) => ({
        intent,
        ...accuracyCells(part),
        runs: { count: part.runs, filters: { intent } },
        'false success': falseSuccess || null,
      })),
  }),

  Tools: ({ tools }) => ({
    key: "Wasted calls failed or were repeats. Posted is the agent's mean confidence in a call, and scored is ours. Adds is how far the tool moves evidence in a run.",
    rows: tools.map(
      ({ tool, runs, calls, wasted, meanConfidence, calibration, meanScore, contribution }) => ({
        tool,
        runs: { count: runs, filters: { pattern: toolTrait(tool) } },
        calls,
        wasted: percent(wasted / calls),
        posted: decimal(meanConfidence),
        ECE: calibration && decimal(calibration.ece),
        scored: decimal(meanScore),
        adds: signed(contribution),
      }),
    ),
  }),

  Waste: ({ waste, stages }) => ({
    rows: waste.wasted > 0 ? [{ stage: 'all calls', ...waste }, ...stages] : [],
  }),
};
