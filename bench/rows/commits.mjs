// Against other commits. Each folder given with --against is a checkout that has been built.
import { basename, resolve } from 'node:path';
import { imported, newReport } from '../load.mjs';
import { alternate, printRow, seconds } from '../measure.mjs';
import { calibrant, MAIN } from '../processes.mjs';

const ROUNDS = 3;

const report = ({ service }) => seconds(() => newReport(service));
const fit = ({ service }) => seconds(() => service.call('POST', '/v1/agents/bench/fit'));
const exportAll = ({ service, main }) =>
  seconds(() => calibrant(['export', 'bench', '--url', service.url], undefined, main));

export default async function commits({ runs, against }) {
  if (against.length === 0) return;
  const filled = async (main) => ({ main, ...(await imported(runs, main)) });
  const ours = await filled(MAIN);
  for (const folder of against) {
    const theirs = await filled(resolve(folder, 'dist/cli/main.js'));
    const row = (what, pairs) =>
      printRow({
        work: `${what}, ${runs.toLocaleString('en')} runs, against ${basename(folder)}`,
        unit: 's',
        pairs,
      });
    const inTurn = (work) =>
      alternate(
        () => work(ours),
        () => work(theirs),
        ROUNDS,
      );
    row('Import', [[ours.stored.seconds, theirs.stored.seconds]]);
    row('Import until fitted', [[ours.fitted.seconds, theirs.fitted.seconds]]);
    row('Import until fitted and summarised', [[ours.settled.seconds, theirs.settled.seconds]]);
    row('Export', await inTurn(exportAll));
    row('A fresh report', await inTurn(report));
    row('A fit', await inTurn(fit));
    await theirs.service.stop();
  }
  await ours.service.stop();
}
