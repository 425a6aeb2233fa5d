import { median } from 'simple-statistics';
import { eventsFor } from '../data.mjs';
import { settle, train } from '../load.mjs';
import { alternate, printRow, seconds } from '../measure.mjs';
import { freshDatabase, startService } from '../processes.mjs';

/** Posts timed around the event in question, since one alone is mostly noise. */
const TIMED = 21;

export default async function assess() {
  const service = await startService(await freshDatabase('server'));
  await train(service, 'bench');
  await settle(service, 'bench');
  const nextEvent = eventsFor(5);
  let runs = 0;

  const millisecondsAt = (position) => async () => {
    const run = `long-${runs++}`;
    let seq = 0;
    const post = (count) =>
      service.call(
        'POST',
        '/v1/events?assess=true&agent=bench',
        Array.from({ length: count }, () => ({ run, seq: ++seq, ...nextEvent() })),
      );
    await post(position - Math.ceil(TIMED / 2));
    const times = [];
    while (times.length < TIMED) times.push(1000 * (await seconds(() => post(1))));
    return median(times);
  };

  const pairs = await alternate(millisecondsAt(3_000), millisecondsAt(30), 15);
  printRow({
    work: '`?assess=true` at the 3,000th event, against the 30th',
    unit: 'ms',
    pairs,
    floor: 2,
    goal: 1.2,
  });
  await service.stop();
}
