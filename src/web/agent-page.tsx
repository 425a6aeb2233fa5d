import type { Child } from 'hono/jsx';
import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Names } from '../contract/agent.js';
import type { Policy } from '../contract/policy.js';
import type { Report } from '../contract/report.js';
import type { Settings } from '../contract/settings.js';
import { named } from '../report/present/format.js';
import { countsNote } from '../report/present/notes.js';
import { Fixes, Trust } from './agent/answers.js';
import { Breakdowns, OverTime } from './agent/breakdowns.js';
import { History, type PastPolicy } from './agent/history.js';
import { Reliability } from './agent/reliability.js';
import { Served, Thresholds } from './agent/served.js';
import { formTextsOf, SettingsForm } from './agent/settings.js';
import { WhatIf } from './agent/what-if.js';
import { FilterForm, REPORT_FIELDS } from './filters.js';
import { page, type Viewer } from './layout.js';
import {
  agentPath,
  auditPath,
  CONFIDENT_AND_WRONG,
  type Filters,
  runsPath,
  sharedFilters,
  withQuery,
} from './paths.js';

type Subject = { report: Report; policy: Policy };

type Props = Viewer &
  Subject & {
    history: PastPolicy[];
    filters: Filters;
    names?: Names;
    /** For a reader who may change them. */
    settings?: Settings | undefined;
  };

export function agentPage({ report, policy, history, filters, names, settings, signedIn }: Props): string {
  const { agent, correct, labelled, judge } = report;
  const wrongRuns = withQuery(runsPath(agent), {
    ...sharedFilters(filters),
    ...CONFIDENT_AND_WRONG,
  });
  const links = (
    <p class="row">
      {correct < labelled && <a href={wrongRuns}>See the runs that were confident and wrong</a>}
      {judge && judge.audited < judge.judged && <a href={auditPath(agent)}>Audit the judge</a>}
    </p>
  );
  const form = settings && <SettingsForm agent={agent} shown={formTextsOf(settings)} filters={filters} />;
  return page(
    { title: agent, place: { agent, tab: 'Report', filters }, signedIn },
    <>
      <Title report={report} />
      <FilterForm
        action={agentPath(agent)}
        fields={REPORT_FIELDS}
        filters={filters}
        names={namesWith(report, names)}
      />
      <Body report={report} policy={policy} links={links} form={form} />
      <History policies={history} served={policy.policy} />
    </>,
  );
}

function namesWith({ intents, versions }: Report, known: Names = { intent: [], version: [] }): Names {
  return {
    intent: [...known.intent, ...intents.map(({ intent }) => intent)],
    version: [...known.version, ...versions.flatMap(({ version }) => version ?? [])],
  };
}

/** `source` says what the report was made from. Its `settings` are as they were typed. */
export type Standalone = Subject & { source: { files: string[]; filters: Filters; settings: string[] } };

/** The same report as one file that needs no service. */
export function standalonePage({ report, policy, source: { files, filters, settings } }: Standalone): string {
  const given = Object.entries(filters).flatMap(([name, value]) => (value ? `${name} ${named(value)}` : []));
  return page(
    { title: report.agent, standalone: true },
    <>
      <Title report={report} />
      <p class="note">
        From {files.join(', ')}, {given.length > 0 ? `filtered by ${given.join(', ')}` : 'unfiltered'}
        {settings.length > 0 && `, with ${settings.join(', ')}`}.
      </p>
      <Body report={report} policy={policy} />
    </>,
  );
}

function Title({ report }: { report: Report }): JSX.Element {
  return (
    <div class="row spread">
      <h1>{report.agent}</h1>
      <p class="soft">{countsNote(report)}</p>
    </div>
  );
}

/** `links` follow the list of fixes, and `form` stands beside the thresholds. */
function Body({ report, policy, links, form }: Subject & { links?: Child; form?: Child }): JSX.Element {
  const hasRuns = report.runs > 0;
  return (
    <>
      <Served report={report} />
      <div class="halves">
        <Trust report={report} />
        <Fixes report={report}>{links}</Fixes>
      </div>
      {hasRuns && <Reliability report={report} />}
      {hasRuns && <WhatIf report={report} policy={policy} />}
      <Thresholds report={report} policy={policy}>
        {form}
      </Thresholds>
      {hasRuns && <OverTime report={report} />}
      {hasRuns && <Breakdowns report={report} />}
    </>
  );
}
