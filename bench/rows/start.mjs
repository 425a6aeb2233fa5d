import { execFileSync } from 'node:child_process';
import { alternate, printRow, seconds } from '../measure.mjs';
import { MAIN } from '../processes.mjs';

export default async function start() {
  const node = (args) => () => seconds(() => execFileSync(process.execPath, args));
  const pairs = await alternate(node([MAIN, '--help']), node(['-e', '0']), 21);
  printRow({ work: '`calibrant --help`, against `node -e 0`', unit: 's', pairs });
}
