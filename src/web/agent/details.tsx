// The report's tables, by the part of the page that they stand in. One with nothing to show is left out.

import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Report } from '../../contract/report.js';
import { SCORE_NAMES } from '../../contract/vocabulary.js';
import { errorsTable, failingTasksNote, failingTasksTable, fixesOf } from '../../report/present/failures.js';
import { evidenceNotes, judgeNotes, labelNotes } from '../../report/present/notes.js';
import { VERSIONS_KEY, versionsTable } from '../../report/present/releases.js';
import type { Table } from '../../report/present/tables.js';
import {
  coverageTable,
  intentsKey,
  intentsTable,
  runFindingsTable,
  TOOLS_KEY,
  timelineTable,
  toolsTable,
  wasteTable,
} from '../../report/present/tables.js';
import { Legend } from '../charts/series.js';
import { timelineChart } from '../charts/timeline.js';
import { Card, ChartFigures, Figures, Notes } from '../parts.js';
import type { Filters, RunsLink } from '../paths.js';
import { comparePath, sharedFilters, withQuery } from '../paths.js';
import type { Subject } from './overview.js';
import { FIXES_AT_A_GLANCE, Fixes } from './overview.js';

/** `key` explains the table, and is no reason by itself to show it. */
type Detail = { title: string; table?: Table; key?: string; notes?: string[] };

export function Details({
  details,
  runsOf,
}: {
  details: Detail[];
  runsOf: RunsLink | undefined;
}): JSX.Element {
  return (
    <>
      {details
        .filter(({ table, notes }) => table?.rows.length || notes?.length)
        .map(({ title, table, key, notes = [] }) => (
          <Card title={title} lede={key}>
            {table && <Figures label={title} table={table} runsOf={runsOf} />}
            <Notes notes={notes} />
          </Card>
        ))}
    </>
  );
}

export function Failures({ report, runsOf }: Subject): JSX.Element {
  const rest = fixesOf(report).slice(FIXES_AT_A_GLANCE);
  const details = [
    {
      title: 'Errors',
      table: errorsTable(report),
      key: 'Errors that differ only in ids, amounts and names count as one.',
    },
    { title: 'Tasks that always fail', table: failingTasksTable(report), key: failingTasksNote(report) },
    {
      title: 'Findings in runs',
      table: runFindingsTable(report),
      key: 'A finding that decides holds a run back, whatever its scores.',
    },
    { title: 'Intents', table: intentsTable(report), key: intentsKey(report) },
    { title: 'Tools', table: toolsTable(report), key: TOOLS_KEY, notes: evidenceNotes(report) },
    { title: 'Waste', table: wasteTable(report) },
  ];
  return (
    <>
      {rest.length > 0 && (
        <Card
          title="More to fix"
          lede="A pattern goes with wrong runs, and need not be their cause. A possible one may be chance."
        >
          <Fixes fixes={rest} first={FIXES_AT_A_GLANCE} runsOf={runsOf} />
        </Card>
      )}
      <Details details={details} runsOf={runsOf} />
    </>
  );
}

export function ReleasesAndLabels({ report, runsOf, filters }: Subject & { filters: Filters }): JSX.Element {
  const { agent, versions } = report;
  const [candidate, base] = versions
    .toSorted((a, b) => b.firstRunAt.localeCompare(a.firstRunAt))
    .flatMap(({ version }) => version ?? []);
  const details = [
    { title: 'The judge', notes: judgeNotes(report) },
    { title: 'Which runs have labels', table: coverageTable(report), notes: labelNotes(report) },
  ];
  return (
    <>
      {versions.length > 1 && (
        <Card title="Releases" lede={VERSIONS_KEY}>
          <Figures label="Releases" table={versionsTable(versions)} runsOf={runsOf} />
          {runsOf && base && (
            <a href={withQuery(comparePath(agent), { ...sharedFilters(filters), base, candidate })}>
              Compare two releases
            </a>
          )}
        </Card>
      )}
      <OverTime report={report} />
      <Details details={details} runsOf={runsOf} />
    </>
  );
}

function OverTime({ report }: { report: Report }): JSX.Element | null {
  const { timeline, scores } = report;
  if (timeline.periods.filter(({ labelled }) => labelled > 0).length < 2) return null;
  const names = SCORE_NAMES.filter((name) => scores[name]);
  const table = timelineTable(report);
  return (
    <Card title="Over time" lede="The dots are accuracy, and a score that means what it says follows them.">
      <Legend names={names} />
      <div class="chart">{timelineChart(timeline, names)}</div>
      <ChartFigures tables={{ 'Calibration by period': { ...table, rows: table.rows.toReversed() } }} />
    </Card>
  );
}
