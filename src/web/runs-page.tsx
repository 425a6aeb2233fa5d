import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Names } from '../contract/agent.js';
import type { ListedRun, RunPage } from '../contract/run-views.js';
import { FINDING_CODES, SCORE_NAMES } from '../contract/vocabulary.js';
import { describeTrait } from '../report/patterns/traits.js';
import { moment, SCORE_MEANINGS, shortened, whole } from '../report/present/format.js';
import { matchesText, scoreCells } from '../report/present/runs.js';
import { columnsOf } from '../report/present/table.js';
import { choicesAmong, type Field, FilterForm, RUN_FIELDS, SEARCH_FIELD } from './filters.js';
import { page, type Viewer } from './layout.js';
import { Badge, Empty, Grid, Tabs, Verdict } from './parts.js';
import { type Filters, runPath, runsPath, withQuery } from './paths.js';

/** The lists that people want most, each a set of filters. A run's score is the one that decides for it. */
const VIEWS: Record<string, Filters> = {
  All: {},
  'High score, but wrong': { correct: 'false', minScore: '0.6', counted: 'true' },
  'Low score, but correct': { correct: 'true', maxScore: '0.6', counted: 'true' },
  'Waiting for a label': { labelled: 'false', counted: 'true' },
  Control: { control: 'true' },
};

const YES_OR_NO = { '': 'any', true: 'yes', false: 'no' };

export const LIST_FIELDS: Field[] = [
  { name: 'task', label: 'Task' },
  { name: 'finding', label: 'Finding', choices: choicesAmong('any', FINDING_CODES) },
  { name: 'pattern', label: 'Pattern', hint: 'an id from the report' },
  ...RUN_FIELDS,
  { name: 'labelled', label: 'Labelled', choices: YES_OR_NO },
  { name: 'correct', label: 'Correct', choices: YES_OR_NO },
  { name: 'control', label: 'Control', choices: YES_OR_NO },
  { name: 'counted', label: 'Runs', choices: { '': 'all', true: 'as in the report' } },
  { name: 'score', label: 'Score', choices: choicesAmong('the one that decides', SCORE_NAMES) },
  { name: 'minScore', label: 'Lowest score', hint: '0' },
  { name: 'maxScore', label: 'Highest score', hint: '1' },
  { name: 'order', label: 'Order', choices: { '': 'newest first', score: 'lowest score first' } },
];

/** What a view sets. Any other filter, and the search, stay as they are from one view to the next. */
const VIEW_FILTERS = ['labelled', 'correct', 'control', 'counted', 'score', 'minScore', 'maxScore'];

type Props = RunPage & { agent: string; filters: Filters; names?: Names; viewer: Viewer };

export function runsPage({ agent, runs, nextCursor, total, filters, names, viewer }: Props): string {
  const path = runsPath(agent);
  const kept = Object.fromEntries(
    Object.entries(filters).filter(([name]) => ![...VIEW_FILTERS, 'cursor'].includes(name)),
  );
  const links = Object.entries(VIEWS).map(
    ([title, view]) => [title, withQuery(path, { ...kept, ...view })] as const,
  );
  const current = Object.entries(VIEWS).find(([, view]) =>
    VIEW_FILTERS.every((name) => view[name] === filters[name]),
  );
  return page(
    { title: `Runs of ${agent}`, place: { agent, tab: 'Runs', filters }, viewer },
    <>
      <h1>Runs of {agent}</h1>
      <Search words={filters.q} />
      <Tabs label="Lists" links={Object.fromEntries(links)} current={current?.[0]} />
      <FilterForm action={path} fields={LIST_FIELDS} filters={filters} names={names} />
      {total && runs.length > 0 && (
        <p class="row spread soft">
          <span role="status">
            {filters.pattern && `${describeTrait(filters.pattern)}. `}
            {matchesText(total)}
          </span>
          <a href={withQuery(path, { ...filters, order: filters.order === 'score' ? undefined : 'score' })}>
            {filters.order === 'score' ? 'Newest first' : 'Lowest score first'}
          </a>
        </p>
      )}
      {runs.length > 0 ? (
        <Runs agent={agent} runs={runs} />
      ) : (
        <Empty title="No runs match">
          <a href={path}>See all runs</a>
        </Empty>
      )}
      <nav class="row" aria-label="Pages">
        {filters.cursor && <a href={withQuery(path, { ...filters, cursor: undefined })}>First page</a>}
        {nextCursor && <a href={withQuery(path, { ...filters, cursor: nextCursor })}>Next page</a>}
      </nav>
    </>,
  );
}

/** It belongs to the form of filters, so that each keeps the other. */
function Search({ words }: { words: string | undefined }): JSX.Element {
  const { name, label } = SEARCH_FIELD;
  return (
    <search class="search">
      <input
        form="filters"
        type="search"
        name={name}
        aria-label={label}
        value={words}
        placeholder="Words in the goal, conversation, tools, calls or answer"
      />
      <button form="filters" type="submit">
        Search
      </button>
    </search>
  );
}

function Runs({ agent, runs }: { agent: string; runs: ListedRun[] }): JSX.Element {
  const rows = runs.map(({ id, goal, task, attempt, ...run }) => ({
    run: [
      <a href={runPath(agent, id)}>{shortened(id, 60)}</a>,
      <p class="note">{shortened(goal ?? '', 70)}</p>,
      run.judgement?.reason && <p class="note">Judge: {shortened(run.judgement.reason, 160)}</p>,
    ],
    verdict: [run.outcome === 'stopped' && <Badge tone="warn">stopped</Badge>, ' ', <Verdict {...run} />],
    ...scoreCells(run),
    calls: whole(run.calls),
    task: task && [
      <a href={withQuery(runsPath(agent), { task })}>{shortened(task, 24)}</a>,
      attempt !== undefined && <p class="note">attempt {attempt}</p>,
    ],
    intent: shortened(run.intent, 20),
    began: moment(run.at),
  }));
  const scores = SCORE_NAMES.filter((name) => columnsOf(rows).includes(name));
  return (
    <div class="card">
      <Grid label="Runs" rows={rows} />
      <p class="note">{scores.map((name) => `${name} is ${SCORE_MEANINGS[name]}.`).join(' ')}</p>
    </div>
  );
}
