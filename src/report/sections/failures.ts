// Where runs and calls go wrong.
import { sum } from 'simple-statistics';
import type { Report } from '../../contract/report.js';
import { FINDING_MEANINGS, toolTrait } from '../patterns/traits.js';
import { counted, decimal, NO_FIGURE, percent, signed, whole } from '../present/format.js';
import { ACCURACY_COLUMNS, type Section, tableOf, thatApply } from '../present/table.js';

export function failureSections(report: Report): Section[] {
  return [errors, failingTasks, runFindings, intents, tools, waste].map((section) => section(report));
}

function errors(report: Report): Section {
  const table = tableOf(
    report.errors,
    {
      error: ({ example }) => example,
      tool: ({ tool }) => tool,
      runs: ({ runs }) => whole(runs),
      unresolved: ({ unresolved }) => whole(unresolved),
      lately: ({ trend }) => trend ?? NO_FIGURE,
    },
    ({ id }) => ({ pattern: id }),
  );
  const key =
    'Errors that differ only in ids, amounts and names count as one. An unresolved run has no later call of the tool that works.';
  return { title: 'Errors', table, key };
}

function failingTasks({ failingTasks: { count, tasks } }: Report): Section {
  return {
    title: 'Tasks that always fail',
    key: `${counted(count, 'task')} had several labelled attempts, and none was right.${count > tasks.length ? ` These are the ${tasks.length} tried most.` : ''}`,
    table: tableOf(tasks, { task: ({ task }) => task, runs: ({ wrong }) => whole(wrong) }, ({ task }) => ({
      task,
      correct: 'false',
    })),
  };
}

function runFindings({ gates }: Report): Section {
  const table = tableOf(
    gates.findings,
    {
      finding: ({ code }) => `${code}: ${FINDING_MEANINGS[code]}`,
      role: ({ decides, muted }) => (decides ? (muted ? 'muted' : 'decides') : 'informs'),
      runs: ({ runs }) => whole(runs),
      'of correct': ({ disturbed }) => percent(disturbed),
      'of wrong': ({ caught }) => percent(caught),
    },
    ({ code }) => ({ finding: code }),
  );
  return {
    title: 'Findings in runs',
    table,
    key: 'A finding that decides holds a run back, whatever its scores.',
  };
}

function intents(report: Report): Section {
  // By the top of the interval, so that one wrong run does not make an intent the worst.
  const rows = report.intents.toSorted((a, b) => (a.high ?? 2) - (b.high ?? 2));
  const others = report.runs - sum(rows.map(({ runs }) => runs));
  const table = tableOf(
    rows.length > 1 ? rows : [],
    {
      intent: ({ intent }) => intent,
      ...ACCURACY_COLUMNS,
      'false success': (row) => whole(row.falseSuccess || null),
    },
    ({ intent }) => ({ intent }),
  );
  return {
    title: 'Intents',
    key: 'An intent is a kind of request, as posted or as inferred from the goal. Those most surely bad come first.',
    table,
    notes: thatApply(
      others > 0 && `Only the ${rows.length} largest are listed, which leaves out ${counted(others, 'run')}.`,
    ),
  };
}

function tools(report: Report): Section {
  const table = tableOf(
    report.tools,
    {
      tool: ({ tool }) => tool,
      runs: ({ runs }) => whole(runs),
      calls: ({ calls }) => whole(calls),
      wasted: ({ wasted, calls }) => percent(wasted / calls),
      posted: ({ meanConfidence }) => decimal(meanConfidence),
      ECE: ({ calibration }) => decimal(calibration?.ece ?? null),
      scored: ({ meanScore }) => decimal(meanScore),
      adds: ({ contribution }) => signed(contribution),
    },
    ({ tool }) => ({ pattern: toolTrait(tool) }),
  );
  const key =
    "Wasted calls failed or were repeats. Posted is the agent's mean confidence in a call, and scored is ours. Adds is how far the tool moves evidence in a run.";
  return { title: 'Tools', table, key };
}

function waste({ waste, stages }: Report): Section {
  const table = tableOf(waste.wasted > 0 ? [{ stage: 'all calls', ...waste }, ...stages] : [], {
    stage: ({ stage }) => stage,
    calls: ({ calls }) => whole(calls),
    repeated: ({ repeated }) => whole(repeated),
    failed: ({ failed }) => whole(failed),
    wasted: ({ wasted, calls }) => percent(wasted / calls),
  });
  return { title: 'Waste', table };
}
