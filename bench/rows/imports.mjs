import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { printMemory, printRow } from '../measure.mjs';
import { calibrant, freshDatabase, scratch, startService } from '../processes.mjs';

/** A transcript takes some 45 kB, so this row needs far fewer than the others. */
const RUNS_A_TRANSCRIPT = 100;
const RUNS_A_TRACE = 20;
const CALLS = 20;

/** An eval's record, under names that have to be guessed. Every tenth output is long enough to be cut. */
function record(n) {
  const calls = Array.from({ length: CALLS }, (_, i) => {
    const call = { name: 'bash', arguments: JSON.stringify({ command: `grep -rn item${n} src/part${i}` }) };
    const content = `src/part${i}/file${n}.ts:12: export const item${n} = true;\n`.repeat(i % 10 ? 20 : 200);
    return [
      { role: 'assistant', content: 'I will look further.', tool_calls: [{ id: `c${i}`, function: call }] },
      { role: 'tool', tool_call_id: `c${i}`, content },
    ];
  });
  const traj = [
    { role: 'user', content: `Where is item${n}?` },
    ...calls.flat(),
    { role: 'assistant', content: 'In src.' },
  ];
  return { id: n, task_id: n >> 2, reward: n % 3 ? 1 : 0, traj };
}

function* transcriptsOf(count) {
  for (let n = 0; n < count; n++) yield record(n);
}

/** Langfuse's observations and scores, sorted by kind, so that no trace is whole before the end. */
function* tracesOf(count) {
  for (const [step, type] of ['GENERATION', 'GENERATION', 'TOOL', 'TOOL', 'AGENT'].entries()) {
    for (let n = 0; n < count; n++) {
      const [input, output] = [`Where is order ${n}? `.repeat(20), `Order ${n} has shipped. `.repeat(40)];
      const parent_observation_id = type === 'AGENT' ? null : `${n}-4`;
      const start_time = 1_790_000_000 + 10 * n + ((step + 1) % 5);
      yield {
        id: `${n}-${step}`,
        trace_id: `t${n}`,
        parent_observation_id,
        type,
        name: 'find',
        start_time,
        input,
        output,
      };
    }
  }
  for (let n = 0; n < count; n++)
    yield { trace_id: `t${n}`, name: 'solved', source: 'ANNOTATION', data_type: 'BOOLEAN', value: n % 3 > 0 };
}

async function imported(records) {
  const file = join(scratch, 'records.ndjson');
  await pipeline(function* () {
    for (const each of records) yield `${JSON.stringify(each)}\n`;
  }, createWriteStream(file));
  const database = await freshDatabase('server');
  const service = await startService(database);
  const started = performance.now();
  // The command ends with a fit, whose time does not grow with the data and would flatter the ratio.
  let stored;
  const commandPeak = await calibrant(['import', file, '--agent', 'bench', '--url', service.url], (note) => {
    if (note.includes('fitting'))
      stored ??= { seconds: (performance.now() - started) / 1000, peak: service.peakMegabytes() };
  });
  await service.stop();
  await database.drop();
  return { ...stored, commandPeak };
}

async function measure(what, recordsOf, count) {
  const [small, large] = [await imported(recordsOf(count)), await imported(recordsOf(10 * count))];
  const [usual, tenfold] = [count, 10 * count].map((size) => size.toLocaleString('en'));
  printRow({
    work: `Import, ${tenfold} ${what} against ${usual}`,
    unit: 's',
    pairs: [[large.seconds, small.seconds]],
  });
  printMemory(`the service, importing ${tenfold} ${what}`, large.peak);
  printMemory('`calibrant import`', large.commandPeak);
}

export default async function imports({ runs }) {
  await measure('transcripts', transcriptsOf, Math.round(runs / RUNS_A_TRANSCRIPT));
  await measure('traces', tracesOf, Math.round(runs / RUNS_A_TRACE));
}
