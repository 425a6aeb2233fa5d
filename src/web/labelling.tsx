// Labelling on the pages: the verdict on one run, and the queues that lead from run to run.
import type { JSX } from 'hono/jsx/jsx-runtime';
import { countingLabel, isIndependent, lastWords } from '../contract/rules/verdict.js';
import type { Label } from '../contract/run.js';
import { LONGEST_NOTE, MOST_COUNTED, type Queue, type QueueSizes } from '../contract/run-views.js';
import type { LabelSource } from '../contract/vocabulary.js';
import { counted, moment, shortened, whole } from '../report/present/format.js';
import { auditStep, labellingStep } from '../report/present/next-steps.js';
import { page, type Viewer } from './layout.js';
import { Badge, Empty, Hidden, Tabs, Verdict } from './parts.js';
import { queuePath, runPath, runsPath } from './paths.js';

export const NOTICE_NAMES = ['undone', 'unsaved', 'kept', 'outdated'] as const;
export type Notice = (typeof NOTICE_NAMES)[number];

const NOTICES: Record<Notice, string> = {
  undone: 'Your verdict on this run is undone. You can give another.',
  unsaved: 'Your verdict was not saved. Your note is kept for another try.',
  kept: 'Your verdict was not undone.',
  outdated: 'Nothing was undone: that button was for the run before, and you have labelled this one since.',
};

export function NoticeLine({ notice }: { notice: Notice | undefined }): JSX.Element | null {
  if (!notice) return null;
  return (
    <p class="card notice warn" role="alert">
      {NOTICES[notice]}
    </p>
  );
}

const BUTTONS = [
  { value: 'true', words: 'Correct', key: 'c' },
  { value: 'false', words: 'Wrong', key: 'w' },
  { value: 'null', words: 'Could not tell', key: 'n' },
];

type FormProps = { path: string; queue: Queue | undefined; note: string | undefined };

/** A shortcut only picks a verdict, and Enter gives it. So no key, held or repeated, labels a run that nobody has read. */
export function VerdictForm({ path, queue, note }: FormProps): JSX.Element {
  return (
    <form id="verdict" class="card" method="post" action={`${path}/label`} autocomplete="off">
      <h2>Was it right?</h2>
      <Hidden fields={{ queue }} />
      {/* Enter presses the first button. This one has no verdict of its own, and needs one to be picked. */}
      <button type="submit" class="unseen" tabindex={-1} />
      <label>
        Note (optional, up to {LONGEST_NOTE} characters)
        <input name="note" maxlength={LONGEST_NOTE} value={note} />
      </label>
      <div class="row">
        {BUTTONS.map(({ value, words, key }) => (
          <>
            <input
              class="unseen"
              type="radio"
              name="chosen"
              value={value}
              accesskey={key}
              aria-label={`Pick ${words}`}
              tabindex={-1}
              required
            />
            <button type="submit" name="correct" value={value} formnovalidate>
              {words}
            </button>
          </>
        ))}
      </div>
      <p class="note on-keyboards">
        Alt+C, Alt+W or Alt+N picks a verdict, and Enter gives it. Firefox adds Shift, and a Mac Control.
      </p>
      <p class="note">
        {queue
          ? 'The scores, the decision and other labels are hidden until you have given your verdict.'
          : 'Labelling only the runs that catch your eye biases the guarantees. The queue picks them at random.'}
      </p>
    </form>
  );
}

/** The reader's verdict on a run, among all its labels. */
export type Confirmed = { agent: string; id: string; label: Label; labels: Label[] };

/** `on` is the run that the page shows. */
export function Confirmation(props: Confirmed & { queue: Queue | undefined; on?: string }): JSX.Element {
  const { agent, id, label, labels, queue, on } = props;
  const disputed = lastWords(labels).filter(
    ({ source, correct }) => isIndependent(source) && label.correct !== null && correct === !label.correct,
  );
  const counting = countingLabel(labels) ?? label;
  return (
    <div class={`card notice ${disputed.length > 0 ? 'warn' : 'plain'}`} role="status">
      <form class="row spread" method="post" action={`${runPath(agent, id)}/undo`}>
        <p>
          Saved {quotedVerdict(label)} for <a href={runPath(agent, id)}>{shortened(id, 60)}</a>.
        </p>
        <Hidden fields={{ queue, on }} />
        <button type="submit" class="wraps">
          Undo {quotedVerdict(label)} for {shortened(id, 24)}
        </button>
      </form>
      {disputed.map((other) => (
        <p>
          <Badge tone="warn">disagreement</Badge> {giverOf(other)} said {quotedVerdict(other)}
          {other.note ? `: ${shortened(other.note, 300)}` : '.'}
        </p>
      ))}
      {disputed.length > 0 && (
        <p class="note">
          {counting === label ? 'Yours' : `That of ${giverOf(counting)}`} counts, as a person's newest verdict
          does.
        </p>
      )}
    </div>
  );
}

/** Every label on the run, the last to arrive first. */
export function Labels(props: { labels: Label[]; judgeRefuted: boolean | undefined }): JSX.Element | null {
  const labels = props.labels.filter(({ event }) => event === undefined);
  if (labels.length === 0) return null;
  const counting = countingLabel(labels);
  const isRefuted = counting?.source === 'judge' && props.judgeRefuted;
  return (
    <section class="card">
      <h2>Labels</h2>
      <ol class="list labels">
        {labels.toReversed().map((label) => (
          <li>
            <p class="row">
              <Verdict correct={label.correct} undecided />
              {label === counting && isIndependent(label.source) && (
                <b>{isRefuted ? 'No figure counts it: an audit refutes this judge' : 'This one counts'}</b>
              )}
            </p>
            <p class="note">
              By {giverOf(label)}, {moment(label.at)}
            </p>
            {label.note && <p class="verbatim">{label.note}</p>}
          </li>
        ))}
      </ol>
      <p class="note">The newest verdict of the most trusted source counts. The agent's own never does.</p>
    </section>
  );
}

function quotedVerdict({ correct }: Label): string {
  return `“${BUTTONS.find(({ value }) => value === `${correct}`)?.words.toLowerCase()}”`;
}

const SOURCES: Record<LabelSource, string> = {
  human: 'a person',
  test: 'a test',
  external: 'an external source',
  user: 'a user',
  judge: 'the judge',
  self: 'the agent itself',
};

function giverOf({ source, by }: Label): string {
  if (by === undefined) return SOURCES[source];
  return source === 'human' ? by : `${SOURCES[source]} (${by})`;
}

export type InQueue = { queue: Queue; sizes: QueueSizes };

const TITLES: Record<Queue, string> = { waiting: 'Runs without a label', audit: 'Audit the judge' };

type Props = InQueue & { agent: string; confirmed: Confirmed | undefined; viewer: Viewer };

/** Shown in place of a run: the queue is finished, or the reader's key cannot label. */
export function queuePage({ agent, queue, sizes, confirmed, viewer }: Props): string {
  return page(
    { title: `${TITLES[queue]} · ${agent}`, place: { agent, tab: 'Label' }, viewer, afterClick: true },
    <>
      {confirmed && <Confirmation {...confirmed} queue={queue} />}
      <h1>Label {agent}</h1>
      {viewer.mayLabel && <Progress agent={agent} queue={queue} sizes={sizes} />}
      {viewer.mayLabel ? (
        <Empty title="This queue is finished">
          It leaves out other environments, stopped runs, and those on which someone could not tell.{' '}
          <a href={runsPath(agent)}>See all runs</a>
        </Empty>
      ) : (
        <Empty title="This key can only read">Labelling takes a key that has the scope ingest too.</Empty>
      )}
    </>,
  );
}

/** How much is done and left, and the way to the other queue while that has work. */
export function Progress({ agent, queue, sizes }: InQueue & { agent: string }): JSX.Element {
  const { thresholds, audited } = sizes;
  const left =
    sizes[queue] > MOST_COUNTED ? `Over ${counted(MOST_COUNTED, 'run')}` : counted(sizes[queue], 'run');
  const links = { [TITLES.waiting]: queuePath(agent), [TITLES.audit]: queuePath(agent, 'audit') };
  return (
    <div class="stack">
      {sizes[queue === 'audit' ? 'waiting' : 'audit'] > 0 && (
        <Tabs label="Queues" links={links} current={TITLES[queue]} />
      )}
      <p class="soft progress">
        {queue === 'audit'
          ? `Audit of the judge: ${whole(audited)} done. ${left} left with only its label.`
          : `${left} waiting for a label.`}{' '}
        {queue === 'audit' ? thresholds.outlook && auditStep(thresholds.outlook) : labellingStep(thresholds)}
      </p>
    </div>
  );
}
