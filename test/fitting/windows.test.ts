import { expect, test } from 'vitest';
import { LARGEST_WINDOW, openWindow } from '../../src/fitting/windows.js';
import { times } from '../scoring/shorthand.js';
import { policyOf } from './simulation.js';
import { labelled, uniformAgent } from './uniform.js';

test.each([
  ['all of a few runs', 50, 10, 50],
  ['the newest 10,000 short runs', 12_500, 1, 10_000],
  ['as many as hold 150,000 events', 2_500, 100, 1_500],
  ['100 runs however long they are', 150, 20_000, 100],
])('a window takes %s', (_what, count, length, kept) => {
  expect(times(count, () => length).filter(openWindow(LARGEST_WINDOW))).toHaveLength(kept);
});

test.each([
  ['gated', (run) => ({ ...run, policy: 7 })],
  ['judged', (run) => labelled(run, ['judge', true])],
])('a flood of %s runs does not crowd out those that certify', (_, flooding) => {
  const agent = uniformAgent(1);
  const trusted = agent(45);
  const flood = agent(21_000, { confidence: undefined, correct: true }).map(flooding);
  const policy = policyOf([...trusted, ...flood]);
  expect(policy.labelled).toBe(10_045);
  expect(policy.gates.recovery.reported).toMatchObject({ status: 'certified', basis: 'external' });
});
