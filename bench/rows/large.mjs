// What a post costs must not depend on how much its run already holds.
import { randomBytes, randomUUID } from 'node:crypto';
import { median } from 'simple-statistics';
import { eventsFor } from '../data.mjs';
import { settle } from '../load.mjs';
import { alternate, printRow, seconds } from '../measure.mjs';
import { freshDatabase, startService } from '../processes.mjs';

const EVENTS = 40;
const LABELS = 40;
const LABELLED_RUNS = 4;

/** Random, so that Postgres cannot compress it away. */
const text = (characters) => randomBytes(characters / 2).toString('hex');

const turns = (count, characters) =>
  Array.from({ length: count }, (_, place) => ({
    role: place % 2 ? 'agent' : 'user',
    text: text(characters),
    after: 0,
  }));

export default async function large() {
  const service = await startService(await freshDatabase('server'));
  const nextEvent = eventsFor(6);
  async function stored(fields) {
    const id = randomUUID();
    await service.call('POST', '/v1/runs', { agent: 'bench', id, ...fields });
    return id;
  }

  for (const [how, query, identity] of [
    ['numbered', '', () => ({})],
    ['with an id of its own and `?assess=true`', '?assess=true', () => ({ id: randomUUID() })],
  ]) {
    const millisecondsWith = (count) => async () => {
      const run = await stored({ turns: turns(count, 1_000) });
      const times = [];
      for (let seq = 1; seq <= EVENTS; seq++) {
        const event = { agent: 'bench', run, seq, ...identity(), ...nextEvent() };
        times.push(1000 * (await seconds(() => service.call('POST', `/v1/events${query}`, event))));
      }
      return median(times);
    };
    const pairs = await alternate(millisecondsWith(1_000), millisecondsWith(2));
    printRow({ work: `One event on a run with 1,000 turns against 2, ${how}`, unit: 'ms', pairs });
  }

  async function labelling(count) {
    const ids = [];
    while (ids.length < LABELLED_RUNS) ids.push(await stored({ turns: turns(count, 3_500) }));
    return () =>
      seconds(async () => {
        for (let count = 0; count < LABELS; count++) {
          const run = ids[count % ids.length];
          await service.call('POST', '/v1/labels', {
            agent: 'bench',
            run,
            correct: true,
            note: randomUUID(),
          });
        }
      });
  }
  const [onLarge, onSmall] = [await labelling(2_000), await labelling(2)];
  await settle(service, 'bench');
  const pairs = await alternate(onLarge, onSmall);
  printRow({ work: `${LABELS} labels on runs of 7 MB against small runs`, unit: 's', pairs });
  await service.stop();
}
