import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Label } from '../../contract/label.js';
import type { Queue } from '../../contract/queues.js';
import { countingLabel } from '../../contract/rules/verdict.js';
import { shortened } from '../../report/present/format.js';
import { Badge, Hidden } from '../parts.js';
import { runPath, withQuery } from '../paths.js';
import { giverOf, verdictText } from './words.js';

/** The verdict that the reader has just given, among all the labels on its run. */
export type Confirmed = { agent: string; run: string; label: Label; labels: Label[] };

export function Confirmation(props: Confirmed & { queue: Queue | undefined }): JSX.Element {
  const { agent, run, label, labels, queue } = props;
  const differing = differingFrom(label, labels);
  const path = runPath(agent, run);
  return (
    <div class={`card notice ${differing.length > 0 ? 'warn' : 'plain'}`} role="status">
      <form class="row spread" method="post" action={withQuery(`${path}/undo`, { queue, at: label.at })}>
        <p>
          Saved {verdictText(label.correct)} for <a href={path}>{shortened(run, 60)}</a>.
        </p>
        <Hidden fields={{ undone: 'true', note: label.note }} />
        <button type="submit">
          Undo {verdictText(label.correct)} for {shortened(run, 24)}
        </button>
      </form>
      {differing.map((other) => (
        <p>
          <Badge tone="warn">disagreement</Badge> Earlier, {giverOf(other)} said {verdictText(other.correct)}
          {other.note ? `: ${shortened(other.note, 300)}` : '.'}
        </p>
      ))}
      {differing.length > 0 && <p class="note">{outcomeOf(label, labels)}</p>}
    </div>
  );
}

/** The last word of each other giver, where it is another verdict. People without names cannot be told apart. */
function differingFrom(label: Label, labels: Label[]): Label[] {
  // "Could not tell" disputes nothing, though it does set aside another person's verdict.
  const isDisputed = ({ source }: Label): boolean =>
    label.correct === null ? source === 'human' : source !== 'self';
  const others = labels.filter((other) => other !== label && isDisputed(other));
  const byTime = others.toSorted((a, b) => a.at.localeCompare(b.at));
  const lastWords = new Map(byTime.map((other) => [`${other.source} ${other.by ?? ''}`, other]));
  if (label.by !== undefined) lastWords.delete(`human ${label.by}`);
  return [...lastWords.values()].filter(({ correct }) => correct !== null && correct !== label.correct);
}

function outcomeOf(label: Label, labels: Label[]): string {
  const counting = countingLabel(labels);
  if (counting === label) return "Yours counts, as a person's newest verdict does.";
  if (counting === undefined || counting.source === 'self') return 'The run now has no verdict.';
  return `The verdict of ${giverOf(counting)} counts.`;
}
