import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { PostedEvent } from '../../src/contract/run.js';
import { EVENT_STATUSES } from '../../src/contract/vocabulary.js';
import { evidenceOf } from '../../src/scoring/evidence/evidence.js';
import { findingsOf } from '../../src/scoring/findings.js';
import { addEvent, startRunState } from '../../src/scoring/run-state.js';
import { trials } from '../support/trials.js';
import { evidence, findings, read, search, stateOf, times } from './shorthand.js';

const RUN = { goal: 'explain the ledger', requires: ['test' as const], scope: ['totals'] };
const share = fc.integer({ min: 0, max: 100 }).map((percent) => percent / 100);
const name = fc.constantFrom('Ledger', 'src/ledger.go', 'a/index.ts', 'b/index.ts', 'users/7', 'notes.md');
const anyEvent: fc.Arbitrary<PostedEvent> = fc.record(
  {
    tool: fc.constantFrom(
      'grep',
      'find',
      'read_file',
      'references',
      'ls',
      'edit',
      'pytest',
      'make',
      'review',
      'step',
    ),
    status: fc.oneof(fc.constant('ok' as const), fc.constantFrom(...EVENT_STATUSES)),
    args: fc.oneof(name, fc.string({ maxLength: 300, size: 'max' }), fc.record({ path: name })),
    output: fc.constantFrom('one', 'two', '[]'),
    target: name,
    hits: fc.array(name, { maxLength: 3 }),
    matches: fc.nat(300),
    confidence: share,
    relevance: share,
    recovery: fc.boolean(),
  },
  { requiredKeys: ['tool'] },
);
const anyEvents = fc.array(anyEvent, { maxLength: 12 });

function holds<Values>(property: fc.IProperty<Values>): void {
  fc.assert(property, { seed: 20, numRuns: trials(200, 1_000) });
}

it('keeps every score between 0 and 1, with a reason', () => {
  holds(
    fc.property(anyEvents, (events) => {
      const state = stateOf(events, RUN);
      const scores = [evidenceOf(state), ...state.calls.map(({ score }) => score)];
      return (
        scores.every((score) => score >= 0 && score <= 1) && state.calls.every(({ reason }) => reason !== '')
      );
    }),
  );
});

it('gives a repeated call nothing', () => {
  holds(
    fc.property(anyEvents, anyEvent, name, share, (events, event, target, confidence) => {
      const once = [...events, { ...event, target }];
      return evidence([...once, { ...event, target, confidence }], RUN) <= evidence(once, RUN);
    }),
  );
});

it('is never raised by a call that did not succeed', () => {
  const status = fc.constantFrom('empty', 'failed', 'error', 'rejected');
  holds(
    fc.property(anyEvents, anyEvent, status, (events, event, status) => {
      const after = stateOf([...events, { ...event, status }], RUN);
      return evidenceOf(after) <= evidence(events, RUN) && !after.calls.at(-1)?.converged;
    }),
  );
});

it('is never lowered by one more relevant read', () => {
  holds(
    fc.property(anyEvents, name, share, (events, target, confidence) => {
      const before = [search('find', 'it', target), ...events];
      return evidence([...before, read(target, { confidence })], RUN) >= evidence(before, RUN);
    }),
  );
});

it('never scores a lower confidence higher', () => {
  holds(
    fc.property(anyEvents, anyEvent, anyEvents, share, share, (before, event, after, a, b) => {
      const scoresAt = (confidence: number) => {
        const state = stateOf([...before, { ...event, confidence }, ...after], RUN);
        return { run: evidenceOf(state), call: state.calls[before.length]?.score ?? Number.NaN };
      };
      const [low, high] = [scoresAt(Math.min(a, b)), scoresAt(Math.max(a, b))];
      return low.run <= high.run + 1e-12 && low.call <= high.call + 1e-12;
    }),
  );
});

it('scores tools that agree above each alone, and above the same calls on unrelated targets', () => {
  const tools = fc.shuffledSubarray(['grep', 'find', 'read_file', 'references', 'edit'], {
    minLength: 2,
    maxLength: 4,
  });
  const details = fc.record({
    confidence: fc.integer({ min: 5, max: 95 }).map((percent) => percent / 100),
    matches: fc.integer({ min: 1, max: 300 }),
    args: fc.string({ maxLength: 300, size: 'max' }),
  });
  holds(
    fc.property(tools, fc.array(details, { minLength: 4, maxLength: 4 }), (tools, details) => {
      const agreeing = tools.map((tool, index) => ({ tool, target: 'src/ledger.go', ...details[index] }));
      const unrelated = agreeing.map((call, index) => ({ ...call, target: `src/other${index}.go` }));
      const rivals = [unrelated, ...agreeing.map((call) => [call])];
      return rivals.every((rival) => evidence(agreeing, RUN) > evidence(rival, RUN));
    }),
  );
});

it('gives after each event what a fresh state of that prefix gives', () => {
  holds(
    fc.property(anyEvents, (events) => {
      const state = startRunState(RUN, {});
      events.forEach((event, index) => {
        addEvent(state, { ...event, id: String(index + 1) });
        const prefix = events.slice(0, index + 1);
        expect([evidenceOf(state), findingsOf(state, { maxAttempts: 3 })]).toEqual([
          evidence(prefix, RUN),
          findings(prefix, RUN),
        ]);
      });
    }),
  );
});

it('takes any text in any field', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: fc.constantFrom(...'./\\:%#?a1 ') }),
    fc.webUrl(),
  );
  holds(
    fc.property(text, text, fc.jsonValue(), (goal, target, args) => {
      const events = [
        search('grep', goal, target),
        read(target),
        { tool: goal, target, args, output: args, status: 'failed' as const },
      ];
      return evidence(events, { goal }) > 0;
    }),
  );
});

// With a pattern that backtracks, or a step that rereads the run, these would not end.
it.each(['1', '1:', '1s ', '0x', 'a/', '../', '/tmp/', 'how ', '`', ' ', '.a', '%'])(
  'takes a megabyte of %j',
  (unit) => {
    const text = unit.repeat(1_000_000 / unit.length);
    const event = {
      tool: text,
      kind: 'test' as const,
      args: text,
      output: text,
      target: text,
      status: 'failed' as const,
    };
    expect(findings([read(text), event, event, event], { goal: text })[0]?.code).toBe('stuck');
  },
);

it('takes a run of the greatest length in which every file has one name', () => {
  const events = times(20_000, (index) => ({
    tool: 'pytest',
    target: `p${index}/test.py`,
    status: 'failed' as const,
  }));
  expect(stateOf(events).counts.repeated).toBe(0);
});
