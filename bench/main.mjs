// npm run bench -- [ROW...] [--runs N] [--against FOLDER]. Prints a Markdown table as it goes. docs/speed.md gives the method.
import { parseArgs } from 'node:util';
import { HEADER } from './measure.mjs';

const ROWS = [
  'ingest',
  'thresholds',
  'latency',
  'decision',
  'python',
  'assess',
  'large',
  'choose',
  'judge',
  'figures',
  'scale',
  'search',
  'imports',
  'live',
  'masking',
  'start',
  'idle',
  'commits',
  'phoenix',
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    runs: { type: 'string', default: '100000' },
    against: { type: 'string', multiple: true, default: [] },
  },
});
const runs = Number(values.runs);
if (positionals.some((name) => !ROWS.includes(name)) || !(runs >= 1_000)) {
  console.error(`usage: npm run bench -- [${ROWS.join('|')}]... [--runs N, from 1000] [--against FOLDER]...`);
  process.exit(2);
}

console.log(HEADER);
for (const name of positionals.length > 0 ? positionals : ROWS) {
  const { default: measure } = await import(`./rows/${name}.mjs`);
  await measure({ runs, against: values.against });
}
