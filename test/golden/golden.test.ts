// Pins what the same runs give. After a change that is meant, `npx vitest run test/golden -u` writes the files anew.

import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { reportQuery } from '../../src/contract/queries.js';
import { assess } from '../../src/decision/assess.js';
import { defaultPolicy } from '../../src/decision/policy.js';
import { featuresOf } from '../../src/scoring/features/features.js';
import { SCORER_REVISION } from '../../src/scoring/revision.js';
import { analyze } from '../../src/service/offline.js';
import { stateOf } from '../scoring/shorthand.js';
import { RUNS } from './runs.js';

vi.setSystemTime('2026-06-01');

const SAMPLE = RUNS.slice(0, 40);
const { policy, report } = analyze('golden', { runs: RUNS, waitingLabels: 0 }, reportQuery.parse({}));

/** A line for each value. The last digits of a float may differ between versions of Node. */
function linesOf(values) {
  const rounded = (_key, value) => (typeof value === 'number' ? +value.toPrecision(10) : value);
  return values.map((value) => `${JSON.stringify(value, rounded)}\n`).join('');
}

/** What the scorer makes of a run, without the wording, which may change. */
function scoredPartOf({ scores, calls, findings }) {
  return { scores, calls: calls.map(({ score }) => score), findings: findings.map(({ code }) => code) };
}

test('scores and features stay the same within a revision of the scorer', () => {
  const scored = SAMPLE.map((run) => ({
    features: featuresOf(stateOf(run.events, run), run),
    assessment: scoredPartOf(assess(defaultPolicy('golden'), run)),
  }));
  // A revision's file is written once, and `-u` does not replace it.
  const file = `test/golden/scorer-${SCORER_REVISION}.ndjson`;
  if (!existsSync(file) && !process.env.CI) writeFileSync(file, linesOf(scored));
  const advice =
    'stored models and summaries are outdated too: raise SCORER_REVISION, and delete the old file';
  expect(linesOf(scored), advice).toBe(readFileSync(file, 'utf8'));
});

test('the policy stays the same', async () => {
  const { fittedAt: _, model, gates, ...rest } = policy;
  const { probability, stopRule } = model;
  const digests = [probability, stopRule].map(({ intercept, terms, words }) =>
    createHash('sha256')
      .update(linesOf([intercept, terms, words]))
      .digest('hex'),
  );
  await expect(linesOf([rest, ...Object.entries(gates), digests])).toMatchFileSnapshot('policy.ndjson');
});

test('decisions under that policy stay the same, step by step', async () => {
  const steps = SAMPLE.map((run) => assess(policy, run, { steps: true }).steps);
  await expect(linesOf(steps)).toMatchFileSnapshot('decisions.ndjson');
});

test('the report stays the same', async () => {
  await expect(linesOf(Object.entries(report))).toMatchFileSnapshot('report.ndjson');
});
