import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { assess } from '../../../src/decision/assess.js';
import { defaultPolicy } from '../../../src/decision/policy.js';
import { trials } from '../../support/trials.js';
import { lastScore, read, search, stateOf, times } from '../shorthand.js';

test.each([
  ['hits', 400, "({ tool: 'grep', hits: Array.from({ length: 3000 }, (_, j) => 'u' + (i * 3000 + j)) })"],
  [
    'names',
    trials(30, 100),
    "({ tool: long(i), stage: long(i), target: long(i), hits: [long(-i)], kind: 'edit' })",
  ],
  ['failure keys', trials(30, 100), "({ tool: 'pytest', status: 'failed', failureKey: long(i) })"],
  ['failures', 4000, "({ tool: 'review', status: 'failed', args: long(i, 4000), output: long(i, 4000) })"],
  [
    'folders',
    2000,
    "({ tool: 'edit', target: Array.from({ length: 100 }, (_, j) => i + 'd' + j).join('/') })",
  ],
])('the state of a run with huge %s fits a small heap', (_, count, event) => {
  const script = `
    import { addEvent, startRunState } from './dist/scoring/run-state.js';
    const long = (i, length = 1e6) => JSON.parse(JSON.stringify(i + '✓'.repeat(length) + i));
    const state = startRunState({}, {});
    for (let i = 0; i < ${count}; i++) addEvent(state, { id: String(i), ...${event} });
    console.log(state.calls.length);`;
  const flags = ['--max-old-space-size=40', '--input-type=module', '-e', script];
  expect(execFileSync(process.execPath, flags, { encoding: 'utf8' })).toBe(`${count}\n`);
});

test('a run that knows very many things still ties a read to an earlier search', () => {
  const flood = times(12, (i) => search('grep', `q${i}`, ...times(1000, (j) => `f${i}x${j}.ts`)));
  expect(lastScore([search('grep', 'cache', 'src/cache.ts'), ...flood, read('src/cache.ts')])).toBe(0.8);
  expect(stateOf(flood).calls.at(-1)?.matches).toBe(1000);
});

test('the steps of a run do not each go through its scope', () => {
  const values = Map.prototype.values;
  let walks = 0;
  Map.prototype.values = function counted() {
    if (this.size === 500) walks++;
    return values.call(this);
  };
  const events = times(200, (i) => ({ id: `${i}`, tool: 'a' }));
  try {
    const run = { agent: 'a', id: 'r', scope: times(500, (i) => `f${i}`), events };
    expect(assess(defaultPolicy('a'), run, { steps: true }).findings[0].data.missing).toHaveLength(500);
  } finally {
    Map.prototype.values = values;
  }
  expect(walks).toBe(2);
});
