import { eventsFor } from '../data.mjs';
import { rateOf } from '../load.mjs';
import { alternate, printMemory, printRow } from '../measure.mjs';
import { freshDatabase, startBare, startService } from '../processes.mjs';

const EVENTS_A_RUN = 10;
const WARM_UP_SECONDS = 4;
const TIMED_SECONDS = 4;
const SUSTAINED_SECONDS = 60;

/** Bodies are written beforehand and only their run ids filled in, so that the sender costs little. */
function batches() {
  const nextEvent = eventsFor(3);
  const events = Array.from({ length: 1_000 }, (_, index) => ({
    agent: 'bench',
    run: `@${Math.floor(index / EVENTS_A_RUN)}`,
    seq: 1 + (index % EVENTS_A_RUN),
    ...nextEvent(),
  }));
  const pieces = JSON.stringify(events).split('@');
  let sent = 0;
  return () => pieces.join(`run-${sent++}-`);
}

/** As many runs under way as there are connections, each posting its events one by one. */
function singles(connections) {
  const nextEvent = eventsFor(4);
  const events = Array.from({ length: 1_000 }, () => JSON.stringify(nextEvent()).slice(1));
  let sent = 0;
  return () => {
    const turn = Math.floor(sent / connections);
    const run = `run-${Math.floor(turn / EVENTS_A_RUN)}-${sent % connections}`;
    return `{"agent":"bench","run":"${run}","seq":${1 + (turn % EVENTS_A_RUN)},${events[sent++ % events.length]}`;
  };
}

const postsOf = (nextBody) => ({
  method: 'POST',
  path: '/v1/events',
  headers: { 'content-type': 'application/json' },
  setupRequest: (template) => ({ ...template, body: nextBody() }),
});

/** A long ingest has its runs summarised beside it. Asking for a report starts that at once. */
async function sustainedPeak() {
  const database = await freshDatabase('server');
  const service = await startService(database);
  const request = postsOf(batches());
  await rateOf(service.url, 4, request, WARM_UP_SECONDS);
  service.call('GET', '/v1/agents/bench/report').catch(() => {});
  await rateOf(service.url, 4, request, SUSTAINED_SECONDS);
  const peak = service.peakMegabytes();
  await service.stop();
  await database.drop();
  return peak;
}

let peak = 0;

/** A fresh database and process each time, so that neither side works off the other's backlog. */
const eventsPerSecond = (start, connections, size, bodies) => async () => {
  const database = await freshDatabase('server');
  const server = await start(database);
  const request = postsOf(bodies(connections));
  await rateOf(server.url, connections, request, WARM_UP_SECONDS);
  const rate = await rateOf(server.url, connections, request, TIMED_SECONDS);
  if (start === startService) peak = Math.max(peak, server.peakMegabytes());
  await server.stop();
  await database.drop();
  return rate * size;
};

export const inBatches = (start) => eventsPerSecond(start, 4, 1_000, batches);
const oneByOne = (start) => eventsPerSecond(start, 32, 1, singles);

export default async function ingest() {
  for (const [work, load] of [
    ['Ingest, batches of 1,000, 4 connections', inBatches],
    ['Ingest, single events, 32 connections', oneByOne],
  ])
    printRow({ work, unit: 'events/s', pairs: await alternate(load(startService), load(startBare)) });
  printMemory('ingest', peak);
  printMemory('ingest for a minute, with summarising beside it', await sustainedPeak());
}
