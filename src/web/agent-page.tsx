// An agent's report, on the service or as a file.
import type { Child } from 'hono/jsx';
import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Names } from '../contract/agent.js';
import type { Policy } from '../contract/policy.js';
import type { Report } from '../contract/report.js';
import type { Settings } from '../contract/settings.js';
import { fixesOf } from '../report/overview/fixes.js';
import { AT_A_GLANCE, overviewOf } from '../report/overview/overview.js';
import { counted, named, shortened } from '../report/present/format.js';
import type { Answer, Item, RunList } from '../report/present/table.js';
import { type PastPolicy, policySections } from '../report/sections/gates.js';
import { partsOf } from '../report/sections/sections.js';
import { chartOf } from './charts/charts.js';
import { FilterForm, REPORT_FIELDS } from './filters.js';
import { page, type Viewer } from './layout.js';
import { SectionCard, Status } from './parts.js';
import {
  agentPath,
  comparePath,
  type Filters,
  queuePath,
  type RunsLink,
  runsLink,
  withQuery,
} from './paths.js';
import { formTextsOf, idleSettings, SettingsForm } from './settings.js';

type Subject = { report: Report; policy: Policy; history?: PastPolicy[] };

/** A page saved as a file has no links, and a reader has only the actions that their key allows. */
type Links = { runsOf?: RunsLink; actions?: Partial<Record<NonNullable<Item['action']>, Child>> };

/** `settings` are for a reader who may change them, and `saved` says that they just have. */
type Props = Subject & {
  filters: Filters;
  viewer: Viewer;
  names?: Names;
  settings?: Settings;
  saved?: boolean;
};

export function agentPage({ filters, viewer, names, settings, saved, ...subject }: Props): string {
  const { agent, runs, environments, versions, intents } = subject.report;
  const releases = versions
    .toSorted((a, b) => b.firstRunAt.localeCompare(a.firstRunAt))
    .flatMap(({ version }) => version ?? []);
  const known = {
    intent: [...(names?.intent ?? []), ...intents.map(({ intent }) => intent)],
    version: [...(names?.version ?? []), ...releases],
  };
  const [candidate, base] = releases;
  const actions = {
    label: viewer.mayLabel && <a href={queuePath(agent)}>Label runs</a>,
    audit: viewer.mayLabel && <a href={queuePath(agent, 'audit')}>Audit the judge</a>,
    settings: settings && <a href="#settings">Set a cost</a>,
  };
  return page(
    { title: agent, place: { agent, tab: 'Report', filters }, viewer },
    <>
      {saved && settings && (
        <p class="card notice good" role="status">
          The settings are saved. {idleSettings(settings).join(' ')}
        </p>
      )}
      <div class="row spread">
        <h1>{agent}</h1>
        {base && (
          <a href={withQuery(comparePath(agent), { ...filters, base, candidate })}>Compare two releases</a>
        )}
        {environments.others.slice(0, runs === 0 ? 5 : 0).map((environment) => (
          <a class="button" href={withQuery(agentPath(agent), { environment })}>
            {shortened(environment, 30)}
          </a>
        ))}
      </div>
      <FilterForm action={agentPath(agent)} fields={REPORT_FIELDS} filters={filters} names={known} />
      <Body {...subject} runsOf={runsLink(agent, filters)} actions={actions} />
      {settings && <SettingsForm agent={agent} shown={formTextsOf(settings)} filters={filters} />}
    </>,
  );
}

/** `source` says what the report was made from. Its `settings` are as they were typed. */
export type Standalone = Subject & { source: { files: string[]; filters: Filters; settings: string[] } };

/** The same report as one file that needs no service. */
export function standalonePage({ source: { files, filters, settings }, ...subject }: Standalone): string {
  const given = Object.entries(filters).flatMap(([name, value]) => (value ? `${name} ${named(value)}` : []));
  const title =
    files.length > 1 ? `${files[0]} and ${files.length - 1} more` : (files[0] ?? subject.report.agent);
  return page(
    { title, standalone: true },
    <>
      <h1>{title}</h1>
      <p class="note">
        From {files.join(', ')}, {given.length > 0 ? `filtered by ${given.join(', ')}` : 'unfiltered'}
        {settings.length > 0 && `, with ${settings.join(', ')}`}.
      </p>
      <Body {...subject} />
    </>,
  );
}

/** Nothing that a link leads to is folded away. */
function Body({ report, policy, history = [], ...links }: Subject & Links): JSX.Element {
  const more = fixesOf(report).slice(AT_A_GLANCE);
  const parts = partsOf(report, policySections(policy, history));
  const anchorOf = (title: string): string => title.toLowerCase().replaceAll(' ', '-');
  return (
    <>
      <div class="halves overview">
        {overviewOf(report).map((answer) => (
          <AnswerCard {...answer} {...links} />
        ))}
      </div>
      <nav class="row" aria-label="Below">
        {parts.map(([title]) => (
          <a href={`#${anchorOf(title)}`}>{title}</a>
        ))}
      </nav>
      {more.length > 0 && (
        <AnswerCard question="More to fix" lines={[]} items={more} first={AT_A_GLANCE} {...links} />
      )}
      {parts.map(([title, sections]) => (
        <section id={anchorOf(title)} class="part">
          <h2>{title}</h2>
          {sections.map((section) => (
            <SectionCard
              section={section}
              drawn={section.chart && chartOf(report, section.chart)}
              runsOf={links.runsOf}
            />
          ))}
        </section>
      ))}
    </>
  );
}

function AnswerCard(props: Answer & Links & { first?: number }): JSX.Element {
  const { question, headline, status, lines, items = [], first = 0, runsOf, actions } = props;
  const linkTo = ({ count, filters }: RunList): Child => {
    const words = count === undefined ? undefined : counted(count, 'run');
    return runsOf ? <a href={runsOf(filters)}>{words ?? 'See them'}</a> : words && `(${words})`;
  };
  return (
    <section class="card" aria-label={question}>
      <h2 class="question">{question}</h2>
      {headline && (
        <p class="headline">
          {headline} {status && <Status word={status} />}
        </p>
      )}
      {lines.map((line) => (
        <p>{line}</p>
      ))}
      <ol class="list items" style={`counter-reset: item ${first}`}>
        {items.map(({ text, more = [], advice, codes = [], tag, runs, action }) => (
          <li>
            <p>
              {tag && <Status word={tag} />} {text} {runs && linkTo(runs)} {action && actions?.[action]}
            </p>
            {more.map((line) => (
              <p>{line}</p>
            ))}
            {advice && (
              <p class="soft">
                {advice} <code>{codes.join(' ')}</code>
              </p>
            )}
          </li>
        ))}
      </ol>
    </section>
  );
}
