// A run's conversation and calls, in order and a page at a time.
import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Call as CallScore } from '../../contract/assessment.js';
import type { RunEvent } from '../../contract/run.js';
import type { RunDetail } from '../../contract/run-views.js';
import { fillsTextLimit } from '../../contract/text.js';
import type { Turn } from '../../contract/turns.js';
import { decimal, shortened, whole } from '../../report/present/format.js';
import { Badge } from '../parts.js';
import { runPath } from '../paths.js';
import { Captioned, facts, Metadata, Prose } from './content.js';

const CALLS_A_PAGE = 200;
const HITS_SHOWN = 50;
const LONGEST_UNFOLDED = 300;

/** `from` is the number of the first call shown, counted from 1. */
export function pageOf<Item>(items: readonly Item[], from: number): (Item & { call: number })[] {
  return items
    .slice(from - 1, from - 1 + CALLS_A_PAGE)
    .map((item, index) => ({ ...item, call: from + index }));
}

/** With `hasForm`, paging sends the verdict's form along, so that a note that was typed comes back. */
type Props = { run: RunDetail; from: number; blind: boolean; hasForm: boolean };

/** A `blind` reader sees nothing of what Calibrant or the agent thought of a call. */
export function Calls({ run, from, blind, hasForm }: Props): JSX.Element | null {
  const { events, turns = [] } = run;
  if (events.length === 0 && turns.length === 0) return null;
  const scores = new Map(run.assessment.calls.map((call) => [call.id, call]));
  const turnsAfter = (count: number): JSX.Element[] =>
    turns
      .filter(({ after }) => Math.min(after, events.length) === count)
      .map((turn) => <Said {...turn} goal={run.goal} />);
  const pageButton = (words: string, call: number): JSX.Element => (
    <button
      type="submit"
      name="from"
      value={Math.max(1, call)}
      form={hasForm ? 'verdict' : undefined}
      formmethod="get"
      formaction={runPath(run.agent, run.id)}
      formnovalidate
    >
      {words}
    </button>
  );
  return (
    <section class="card">
      <h2>{turns.length > 0 ? 'Conversation' : 'Calls'}</h2>
      <ol class="list calls" start={from}>
        {from === 1 && turnsAfter(0)}
        {pageOf(events, from).map((event) => (
          <>
            <li>
              <span class="soft">{event.call}</span>
              <Call event={event} scored={scores.get(event.id)} blind={blind} />
            </li>
            {turnsAfter(event.call)}
          </>
        ))}
      </ol>
      {(from > 1 || events.length > CALLS_A_PAGE) && (
        <form class="row" aria-label="Calls">
          {from > 1 && pageButton('Earlier calls', Math.min(from, events.length + 1) - CALLS_A_PAGE)}
          {from + CALLS_A_PAGE <= events.length && pageButton('Later calls', from + CALLS_A_PAGE)}
        </form>
      )}
    </section>
  );
}

/** A long goal stands above already. */
function Said({ role, text, goal }: Turn & { goal: string | undefined }): JSX.Element {
  const isFolded = (role === 'system' || text === goal) && text.length > LONGEST_UNFOLDED;
  return (
    <li class={`turn ${role}`}>
      <span class="question">{role}</span>
      {isFolded ? (
        <details>
          <summary>{shortened(text, 90)}</summary>
          <Prose text={text} />
        </details>
      ) : (
        <Prose text={text} />
      )}
    </li>
  );
}

function Call(props: { event: RunEvent; scored?: CallScore; blind: boolean }): JSX.Element {
  const { event, scored, blind } = props;
  const { recovery, target, args, output, hits, draft, matches, stage, cost, confidence } = event;
  const status = (!blind && scored?.status) || (event.status ?? 'ok');
  const tool = event.tool ?? (draft === undefined ? 'unnamed call' : 'draft');
  const notes = facts({
    matches,
    stage,
    cost,
    ...(!blind && { confidence, 'run confidence': event.runConfidence }),
  });
  const signals = blind ? undefined : event.signals;
  return (
    <div class="stack">
      <p class="row">
        <b>{shortened(tool, 60)}</b>
        {target !== undefined && <code>{target}</code>}
        {status !== 'ok' && <Badge tone={status === 'empty' ? 'plain' : 'bad'}>{status}</Badge>}
        {recovery && !blind && <Badge tone="warn">recovery</Badge>}
        {notes.length > 0 && <span class="note">{notes.join(' · ')}</span>}
      </p>
      <Captioned values={{ args, output, hits: hits && hitsText(hits), draft, signals }} />
      {fillsTextLimit(args) && (
        <i class="cut">The rest of the arguments was cut, since they were too long to store.</i>
      )}
      <Metadata value={event.metadata} blind={blind} />
      {scored && !blind && (
        <p class="note">
          Score <b>{decimal(scored.score)}</b>
          <span class="meter" style={`--share: ${Math.round(100 * scored.score)}%`} /> {scored.reason}
        </p>
      )}
    </div>
  );
}

function hitsText(hits: string[]): string {
  const more = hits.length > HITS_SHOWN ? [`… and ${whole(hits.length - HITS_SHOWN)} more`] : [];
  return [...hits.slice(0, HITS_SHOWN), ...more].join('\n');
}
