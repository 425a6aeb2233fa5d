// Seeded runs of a code-search agent, about ten events each.
import { createWriteStream, existsSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { seeded } from '../examples/random.mjs';
import { scratch } from './processes.mjs';

const NOUNS = [
  'session',
  'invoice',
  'router',
  'schema',
  'worker',
  'ledger',
  'token',
  'cursor',
  'upload',
  'policy',
];

export function eventsFor(seed) {
  const { random, pick } = seeded(seed);
  const share = () => Math.round(random() * 100) / 100;
  const file = () => `src/${pick(NOUNS)}/${pick(NOUNS)}_${Math.floor(random() * 50)}.ts`;
  let hits = [file()];

  function search() {
    const symbol = `${pick(NOUNS)}Handler${Math.floor(random() * 1000)}`;
    hits = Array.from({ length: 1 + Math.floor(random() * 3) }, file);
    return {
      tool: 'grep',
      args: `class ${symbol}`,
      hits,
      matches: hits.length,
      output: `${hits[0]}:12: export class ${symbol} {`,
    };
  }
  function read() {
    const target = random() < 0.8 ? pick(hits) : file();
    return {
      tool: 'read_file',
      args: target,
      target,
      output: `import { ${pick(NOUNS)} } from './${pick(NOUNS)}.js';\n\nexport function open(options) {`,
    };
  }
  function check() {
    const failed = random() < 0.3;
    return {
      tool: 'run_tests',
      args: 'npm test',
      status: failed ? 'failed' : 'ok',
      output: failed ? `1 failed: ${pick(NOUNS)} is undefined` : '41 passed in 2.3s',
    };
  }
  return () => ({
    ...pick([search, search, read, read, read, check])(),
    confidence: share(),
    cost: 50 + Math.floor(random() * 900),
  });
}

export function* runsFor(agent, count, first = 0) {
  const [nextEvent, random] = [eventsFor(1), seeded(2).random];
  for (let index = first; index < first + count; index++) {
    const events = Array.from({ length: 7 + (index % 7) }, nextEvent);
    const correct = random() < 0.3 + 0.6 * events.at(-1).confidence;
    const goal = `Where is the ${NOUNS[index % NOUNS.length]} handler defined?`;
    yield { agent, id: `run-${index}`, at: Date.UTC(2026, 0, 1) + index * 10_000, goal, events, correct };
  }
}

/** NDJSON of the agent "bench", written once for each size. */
export async function fileOfRuns(count) {
  const path = join(scratch, `${count}.ndjson`);
  if (existsSync(path)) return path;
  await pipeline(function* () {
    for (const run of runsFor('bench', count)) yield `${JSON.stringify(run)}\n`;
  }, createWriteStream(path));
  return path;
}
