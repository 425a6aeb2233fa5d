import postgres from 'postgres';
import { imported, newReport } from '../load.mjs';
import { alternate, printMemory, printRow, seconds } from '../measure.mjs';
import { calibrant } from '../processes.mjs';

/** An import, an export or a search of the larger size takes minutes, and is measured once. */
const ROUNDS = 3;

async function readSummaries(url) {
  const sql = postgres(url);
  let read = 0;
  for await (const rows of sql`select summary from calibrant.runs where agent = 'bench'`.cursor(2_000))
    read += rows.length;
  await sql.end();
  return read;
}

export default async function scale({ runs }) {
  const [small, large] = [await imported(runs), await imported(10 * runs)];
  const [usual, tenfold] = [runs, 10 * runs].map((count) => count.toLocaleString('en'));
  const row = (what, pairs) =>
    printRow({ work: `${what}, ${tenfold} runs against ${usual}`, unit: 's', pairs });
  row('Import', [[large.stored.seconds, small.stored.seconds]]);
  printMemory(`the service, importing ${tenfold} runs`, large.stored.peak);
  printMemory('`calibrant import`', large.commandPeak);
  row('Import, fit and summarise', [[large.settled.seconds, small.settled.seconds]]);
  printMemory('the service, by the end of that', large.settled.peak);

  const report = ({ service }) => seconds(() => newReport(service));
  const works = [
    ['Export', 1, ({ service }) => seconds(() => calibrant(['export', 'bench', '--url', service.url]))],
    ['Report', ROUNDS, report],
    ['Search', 1, ({ service }) => seconds(() => service.call('GET', '/v1/agents/bench/runs?q=nowhere'))],
    ['Fit', ROUNDS, ({ service }) => seconds(() => service.call('POST', '/v1/agents/bench/fit'))],
  ];
  for (const [what, rounds, work] of works) {
    large.service.resetPeak();
    row(
      what,
      await alternate(
        () => work(large),
        () => work(small),
        rounds,
      ),
    );
    printMemory(`${what.toLowerCase()}, ${tenfold} runs`, large.service.peakMegabytes());
  }

  const pairs = await alternate(
    () => report(large),
    () => seconds(() => readSummaries(large.database.url)),
    ROUNDS,
  );
  printRow({
    work: `The report on ${tenfold} runs, against reading their summaries`,
    unit: 's',
    pairs,
  });
  await Promise.all([small.service.stop(), large.service.stop()]);
}
