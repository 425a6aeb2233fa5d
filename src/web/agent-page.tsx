import type { Child, PropsWithChildren } from 'hono/jsx';
import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Names } from '../contract/agent.js';
import type { Report } from '../contract/report.js';
import type { Settings } from '../contract/settings.js';
import { named, shortened } from '../report/present/format.js';
import { countsNote } from '../report/present/notes.js';
import { Failures, ReleasesAndLabels } from './agent/details.js';
import type { PastPolicy } from './agent/gates.js';
import { Gates } from './agent/gates.js';
import type { Subject } from './agent/overview.js';
import { Overview } from './agent/overview.js';
import { Scores } from './agent/reliability.js';
import { formTextsOf, idleSettings, SettingsForm } from './agent/settings.js';
import { FilterForm, REPORT_FIELDS } from './filters.js';
import { page, type Viewer } from './layout.js';
import { Empty } from './parts.js';
import { agentPath, type Filters, runsLink, withQuery } from './paths.js';

type Props = Viewer &
  Subject & {
    history: PastPolicy[];
    filters: Filters;
    names?: Names;
    /** For a reader who may change them. */
    settings?: Settings | undefined;
    /** The reader has just saved them. */
    saved?: boolean | undefined;
  };

export function agentPage({
  report,
  policy,
  history,
  filters,
  names,
  settings,
  saved,
  signedIn,
}: Props): string {
  const { agent } = report;
  const form = settings && (
    <SettingsForm
      agent={agent}
      shown={formTextsOf(settings)}
      filters={filters}
      idle={idleSettings(settings)}
    />
  );
  return page(
    { title: agent, place: { agent, tab: 'Report', filters }, signedIn },
    <>
      {saved && settings && (
        <p class="card notice good" role="status">
          The settings are saved. {idleSettings(settings).join(' ')}
        </p>
      )}
      <h1>{agent}</h1>
      <FilterForm
        action={agentPath(agent)}
        fields={REPORT_FIELDS}
        filters={filters}
        names={namesWith(report, names)}
      />
      <Body
        report={report}
        policy={policy}
        runsOf={runsLink(agent, filters)}
        filters={filters}
        history={history}
        form={form}
      />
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
  const title = files.length > 1 ? `${files[0]} and ${files.length - 1} more` : (files[0] ?? report.agent);
  return page(
    { title, standalone: true },
    <>
      <h1>{title}</h1>
      <p class="note">
        From {files.join(', ')}, {given.length > 0 ? `filtered by ${given.join(', ')}` : 'unfiltered'}
        {settings.length > 0 && `, with ${settings.join(', ')}`}.
      </p>
      <Body report={report} policy={policy} filters={filters} />
    </>,
  );
}

function Body({
  filters,
  history,
  form,
  ...subject
}: Subject & { filters: Filters; history?: PastPolicy[]; form?: Child }): JSX.Element {
  const { report, runsOf } = subject;
  const settings = form && (
    <Part id="settings" title="Settings" about="Costs and bounds">
      {form}
    </Part>
  );
  if (report.runs === 0)
    return (
      <>
        <Empty title="Nothing to report">
          {countsNote(report)}{' '}
          {runsOf &&
            report.environments.others.slice(0, 5).map((environment) => (
              <a class="button" href={withQuery(agentPath(report.agent), { environment })}>
                {shortened(environment, 30)}
              </a>
            ))}
        </Empty>
        {settings}
      </>
    );
  return (
    <>
      <Overview {...subject} />
      <Part id="failures" title="Failures" about="Every pattern, error, finding, intent and tool">
        <Failures {...subject} />
      </Part>
      <Part
        id="gates"
        title="Gates"
        about="What they promise, what they saved, and what other thresholds would do"
      >
        <Gates {...subject} history={history} />
      </Part>
      <Part id="scores" title="Scores" about="Whether each can be trusted">
        <Scores report={report} />
      </Part>
      {hasHistory(report) && (
        <Part
          id="releases"
          title="Releases and labels"
          about="How it has changed, and what the figures rest on"
        >
          <ReleasesAndLabels {...subject} filters={filters} />
        </Part>
      )}
      {settings}
    </>
  );
}

function hasHistory({ versions, timeline, judge, labelled, runs }: Report): boolean {
  return (
    versions.length > 1 ||
    judge !== null ||
    (labelled > 0 && (labelled < runs || timeline.periods.length > 1))
  );
}

/** Folded until it is opened, or a link leads into it. */
function Part({
  id,
  title,
  about,
  children,
}: PropsWithChildren<{ id: string; title: string; about: string }>): JSX.Element {
  return (
    <details class="part">
      <summary>
        <h2>{title}</h2> {about}
      </summary>
      <div id={id} class="stack">
        {children}
      </div>
    </details>
  );
}
