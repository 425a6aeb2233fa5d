import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Names } from '../contract/agent.js';
import type { ListedRun, RunPage } from '../contract/run-views.js';
import { FINDING_CODES, SCORE_NAMES } from '../contract/vocabulary.js';
import { describeTrait } from '../report/patterns/traits.js';
import { decimal, NO_FIGURE, SCORE_MEANINGS, shortened, whole } from '../report/present/format.js';
import { matchesText } from '../report/present/notes.js';
import { type Field, FilterForm, RUN_FIELDS, SEARCH_FIELD } from './filters.js';
import { page, type Viewer } from './layout.js';
import { Badge, Empty, Grid, Tabs, Time, Verdict } from './parts.js';
import { type Filters, queuePath, runPath, runsPath, withQuery } from './paths.js';

export const HIGH_SCORE = 0.6;

/** The lists that people want most, each a set of filters. */
const VIEWS: Record<string, Filters> = {
  All: {},
  'High score, but wrong': { correct: 'false', minScore: `${HIGH_SCORE}`, counted: 'true' },
  'Low score, but correct': { correct: 'true', maxScore: `${HIGH_SCORE}`, counted: 'true' },
  'Waiting for a label': { labelled: 'false', counted: 'true' },
  Control: { control: 'true' },
};

const YES_OR_NO = { '': 'any', true: 'yes', false: 'no' };

export const LIST_FIELDS: Field[] = [
  { name: 'task', label: 'Task' },
  {
    name: 'finding',
    label: 'Finding',
    choices: { '': 'any', ...Object.fromEntries(FINDING_CODES.map((code) => [code, code])) },
  },
  { name: 'pattern', label: 'Pattern', hint: 'an id from the report' },
  ...RUN_FIELDS,
  { name: 'labelled', label: 'Labelled', choices: YES_OR_NO },
  { name: 'correct', label: 'Correct', choices: YES_OR_NO },
  { name: 'control', label: 'Control', choices: YES_OR_NO },
  { name: 'counted', label: 'Runs', choices: { '': 'all', true: 'as in the report' } },
  {
    name: 'score',
    label: 'Score',
    choices: {
      '': 'default',
      reported: 'reported',
      evidence: 'evidence',
      probability: 'probability',
    },
  },
  { name: 'minScore', label: 'Lowest score', hint: '0' },
  { name: 'maxScore', label: 'Highest score', hint: '1' },
  { name: 'order', label: 'Order', choices: { '': 'newest first', score: 'lowest score first' } },
];

/** What a view sets. Any other filter, and the search, stay as they are from one view to the next. */
const VIEW_FILTERS = ['labelled', 'correct', 'control', 'counted', 'score', 'minScore', 'maxScore'];

export function runsPage(
  props: Viewer & RunPage & { agent: string; filters: Filters; names?: Names; mayLabel?: boolean },
): string {
  const { agent, runs, nextCursor, total, filters, names, mayLabel, signedIn } = props;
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
    { title: `Runs of ${agent}`, place: { agent, tab: 'Runs', filters }, signedIn },
    <>
      <div class="row spread">
        <h1>Runs of {agent}</h1>
        {mayLabel && (
          <a class="button" href={queuePath(agent)}>
            Label a random run
          </a>
        )}
      </div>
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
        placeholder="Words in the goal, conversation, calls or answer"
      />
      <button form="filters" type="submit">
        Search
      </button>
    </search>
  );
}

function Runs({ agent, runs }: { agent: string; runs: ListedRun[] }): JSX.Element {
  const names = SCORE_NAMES.filter((name) => runs.some((run) => scoreOf(run, name) !== null));
  const withTasks = runs.some(({ task }) => task !== undefined);
  return (
    <div class={'card runs'}>
      <Grid
        label="Runs"
        head={['run', 'verdict', ...names, 'calls', ...(withTasks ? ['task'] : []), 'intent', 'began (UTC)']}
      >
        {runs.map((run) => (
          <tr>
            <th scope="row" class="words">
              <a href={runPath(agent, run.id)}>{shortened(run.id, 60)}</a>
              {run.goal && <p class="note">{shortened(run.goal, 70)}</p>}
            </th>
            <td>
              {run.outcome === 'stopped' && <Badge tone="warn">stopped</Badge>}{' '}
              <Verdict correct={run.correct} undecided={run.undecided} />
            </td>
            {names.map((name) => (
              <td>{decimal(scoreOf(run, name))}</td>
            ))}
            <td>{whole(run.calls)}</td>
            {withTasks && <Task agent={agent} run={run} />}
            <td>{shortened(run.intent, 20)}</td>
            <td>
              <Time at={run.at} />
            </td>
          </tr>
        ))}
      </Grid>
      <p class="note">{names.map((name) => `${name} is ${SCORE_MEANINGS[name]}.`).join(' ')}</p>
    </div>
  );
}

function Task({ agent, run: { task, attempt } }: { agent: string; run: ListedRun }): JSX.Element {
  if (task === undefined) return <td>{NO_FIGURE}</td>;
  return (
    <td>
      <a href={withQuery(runsPath(agent), { task })}>{shortened(task, 24)}</a>
      {attempt !== undefined && <p class="note">attempt {attempt}</p>}
    </td>
  );
}

/** Without calls there is no evidence, which is not the same as weak evidence. */
function scoreOf({ scores, calls }: ListedRun, name: keyof ListedRun['scores']): number | null {
  return name === 'evidence' && calls === 0 ? null : scores[name];
}
