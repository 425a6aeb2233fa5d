import type { JSX } from 'hono/jsx/jsx-runtime';
import { MOST_COUNTED, type Queue, type QueueSizes } from '../../contract/queues.js';
import { counted } from '../../report/present/format.js';
import { auditStep, labellingSteps } from '../../report/present/next-steps.js';
import { page, type Viewer } from '../layout.js';
import { Empty, Tabs } from '../parts.js';
import { auditPath, queuePath, runsPath } from '../paths.js';
import { Confirmation, type Confirmed } from './confirmation.js';

export type InQueue = { queue: Queue; sizes: QueueSizes };

const TITLES: Record<Queue, string> = { waiting: 'Runs without a label', audit: 'Audit the judge' };

const NOTHING_LEFT: Record<Queue, string> = {
  waiting: 'No run is waiting for a label.',
  audit: "No run has only a judge's label.",
};

type Props = Viewer & InQueue & { agent: string; confirmed: Confirmed | undefined; mayLabel: boolean };

/** Shown in place of a run: the queue is finished, or the reader's key cannot label. */
export function queuePage({ agent, queue, sizes, confirmed, mayLabel, signedIn }: Props): string {
  return page(
    {
      title: `${TITLES[queue]} · ${agent}`,
      place: { agent, tab: 'Label' },
      signedIn,
      afterClick: confirmed !== undefined,
    },
    <>
      {confirmed && <Confirmation {...confirmed} queue={queue} />}
      <h1>Label {agent}</h1>
      <Progress agent={agent} queue={queue} sizes={sizes} />
      {mayLabel ? (
        <Empty title="This queue is finished">
          It leaves out other environments, stopped runs, and those on which someone could not tell.{' '}
          <a href={runsPath(agent)}>See all runs</a>
        </Empty>
      ) : (
        <Empty title="This key can only read">
          To label runs, sign in with a key that has the scope <code>ingest</code> too.
        </Empty>
      )}
    </>,
  );
}

/** How much is left to do, and for an agent with a judge the way to the other queue. */
export function Progress({ agent, queue, sizes }: InQueue & { agent: string }): JSX.Element {
  const { hasJudge, thresholds } = sizes;
  const { outlook } = thresholds;
  const steps = hasJudge && outlook ? [auditStep(outlook)] : labellingSteps(thresholds);
  const links = { [TITLES.waiting]: queuePath(agent), [TITLES.audit]: auditPath(agent) };
  return (
    <div class="stack">
      {(hasJudge || queue === 'audit') && <Tabs label="Queues" links={links} current={TITLES[queue]} />}
      <p class="soft progress">
        {leftIn(queue, sizes[queue])} {steps.join(' ')}
      </p>
    </div>
  );
}

function leftIn(queue: Queue, size: number): string {
  if (size === 0) return NOTHING_LEFT[queue];
  const runs = size > MOST_COUNTED ? `Over ${counted(MOST_COUNTED, 'run')}` : counted(size, 'run');
  if (queue === 'audit') return `${runs} ${size === 1 ? 'has' : 'have'} only a judge's label.`;
  return `${runs} ${size === 1 ? 'is' : 'are'} waiting for a label.`;
}
