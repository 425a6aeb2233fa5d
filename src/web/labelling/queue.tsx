import type { JSX } from 'hono/jsx/jsx-runtime';
import { MOST_COUNTED, type Queue, type QueueSizes } from '../../contract/queues.js';
import { counted, whole } from '../../report/present/format.js';
import { auditStep, labellingStep } from '../../report/present/next-steps.js';
import { page, type Viewer } from '../layout.js';
import { Empty, Tabs } from '../parts.js';
import { queuePath, runsPath } from '../paths.js';
import { Confirmation, type Confirmed } from './verdict.js';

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
