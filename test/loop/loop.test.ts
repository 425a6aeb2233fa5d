// Random agents obey through the real client and service, and each promise is set against what truly happens.
import fc from 'fast-check';
import { mean, sum } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import { connect } from '../../src/client/client.js';
import { binomialCdf } from '../../src/statistics/bounds/binomial.js';
import { seededRandom } from '../../src/statistics/random.js';
import { brokenTooOften, shareOf } from '../fitting/simulation.js';
import { times } from '../scoring/shorthand.js';
import { agentPath, useService } from '../support/service.js';
import { simulation, trials } from '../support/trials.js';
import { ask, obey, taskOf } from './agent.js';

const ROUNDS = 4;
const RUNS_A_ROUND = 200;

const USUAL = {
  says: 'prose',
  asks: 'fully',
  stops: false,
  mends: 0.5,
  spoils: 0.3,
  takerIsRight: 0.5,
  labelled: 1,
  late: false,
  logs: 0,
  settings: {},
};

const habitsWith = (settings, asks) =>
  fc.record({
    says: fc.constantFrom('prose', 'numbers'),
    asks: fc.constantFrom(...asks),
    stops: fc.boolean(),
    mends: fc.constantFrom(0, 0.5, 0.9),
    spoils: fc.constantFrom(0, 0.1, 0.5),
    takerIsRight: fc.constantFrom(0.5, 1),
    labelled: fc.constantFrom(1, 0.5),
    late: fc.boolean(),
    logs: fc.constantFrom(0, 200),
    settings: fc.constantFrom(...settings),
  });

describe('an agent that obeys', () => {
  const service = useService();
  const clientOf = (agent, more) => connect({ agent, url: service.url, timeout: 60_000, ...more });

  /** Logs and rounds of work, with a fit after each. Gives what obeying truly saved. */
  async function work(agent, habits, seed, rounds = ROUNDS) {
    const random = seededRandom(seed);
    await service.patch(agentPath(agent, 'settings'), habits.settings);
    let [saved, waiting] = [0, []];
    for (const round of times(rounds + 1, Number)) {
      const client = await clientOf(agent);
      for (const [id, verdict] of waiting.splice(0)) client.label(id, verdict);
      for (const number of times(round === 0 ? habits.logs : RUNS_A_ROUND, Number)) {
        const task = taskOf(random, habits);
        const run = client.start({ id: `${round}-${number}`, gated: round > 0 });
        let delivered = task.correct;
        if (round === 0) {
          for (const call of task.calls) run.record(call);
          run.finish({ confidence: task.confidence, result: task.answer(0) });
        } else {
          const ended = obey(client, run, random, habits, task);
          [delivered, saved] = [ended.delivered, saved + ended.saved];
        }
        if (delivered === null || (round > 0 && random() > habits.labelled)) continue;
        if (habits.late && round % rounds > 0) waiting.push([run.id, delivered]);
        else run.label(delivered);
      }
      expect(await client.close(120_000)).toBe(true);
      await service.post(agentPath(agent, 'fit'));
    }
    return saved;
  }

  /** The true rates of the gates that are certified, on fresh correct tasks. The client sends none of them. */
  async function trueRates(agent, habits) {
    const client = await clientOf(agent, { maxQueue: 0, onError() {} });
    const random = seededRandom(-1);
    const tasks = times(3000, () => taskOf(random, habits)).filter(({ correct }) => correct);
    const fired = tasks.map((task) => {
      const run = client.start({ control: false });
      const steps = task.calls.map((call) => {
        run.record(call);
        return run.next();
      });
      return { stop: steps.includes('stop'), recovery: ask(client, run, habits, task) !== 'accept' };
    });
    const { gates, next } = client.thresholds(
      habits.asks === 'itself' ? 'reported' : client.thresholds().recommended,
    );
    await client.close(0);
    const rateOf = (gate, { status }) =>
      status === 'certified' ? shareOf(fired, (run) => run[gate]) : undefined;
    return { recovery: rateOf('recovery', gates.recovery), stop: rateOf('stop', next) };
  }

  async function expectTrueCertificate(agent, own) {
    const habits = { ...USUAL, ...own };
    await work(agent, habits, 1);
    const { recovery, stop = 0 } = await trueRates(agent, habits);
    expect(recovery).toBeGreaterThan(0.02);
    expect(recovery).toBeLessThan(0.1);
    expect(stop).toBeLessThan(0.05);
  }

  test('and hands doubtful runs over by its own `if` has a true and useful certificate after 800 runs', () =>
    expectTrueCertificate('hands over', { asks: 'itself' }));

  simulation.each([
    ['recovers, and says the same in other words', {}],
    ['asks without its answer, which its logs have', { asks: 'bare', logs: 200, stops: true }],
  ])('and %s has a true and useful certificate after 800 runs', expectTrueCertificate);

  test('with no labels is held back on a tenth of its runs, fit after fit', async () => {
    const habits = { ...USUAL, asks: 'itself', labelled: 0 };
    await work('unlabelled', habits, 2);
    const { recovery } = await service.get(agentPath('unlabelled', 'thresholds'));
    const random = seededRandom(-2);
    const tasks = times(4000, () => taskOf(random, habits));
    expect(shareOf(tasks, ({ confidence }) => confidence < recovery)).toBeCloseTo(0.1, 1.3);
  });

  test.each([
    ['a recovery that only rewords', { mends: 0, spoils: 0, settings: { wrongAnswerCost: 50 } }],
    ['hand-overs that are wrong half of the time', { settings: { wrongAnswerCost: 50, handOverCost: 3 } }],
  ])('is not told that it gained by %s', { timeout: 900_000 }, async (name, own) => {
    const missed = [];
    for (const seed of times(trials(1, 4), (index) => 3 + index)) {
      const agent = seed === 3 ? name : `${name} ${seed}`;
      const truth = await work(agent, { ...USUAL, logs: 200, ...own }, seed, trials(1, ROUNDS));
      const { low, high } = (await service.get(agentPath(agent, 'report'))).savings.total;
      expect(low, `${truth} in ${low} to ${high}`).toBeLessThanOrEqual(Math.max(0, truth));
      if (truth < low || truth > high) missed.push(`${truth} in ${low} to ${high}`);
    }
    // An interval at 95% misses two of four once in 70 times.
    expect(missed.length, missed.join()).toBeLessThanOrEqual(trials(0, 1));
  });

  simulation('breaks its certificates no more often than they state', { timeout: 3_600_000 }, async () => {
    const rates = [];
    const agents = fc.sample(habitsWith([{}], ['fully', 'bare', 'itself']), { seed: 1, numRuns: 30 });
    for (const [seed, habits] of agents.entries()) {
      await work(`bound${seed}`, habits, seed);
      rates.push(await trueRates(`bound${seed}`, habits));
    }
    for (const [gate, bound, fewest] of [
      ['recovery', 0.1, 27],
      ['stop', 0.05, 10],
    ]) {
      const certified = rates.flatMap((rate) => rate[gate] ?? []);
      console.log(
        gate,
        certified.length,
        'certified, mean',
        mean(certified),
        'highest',
        Math.max(...certified),
      );
      expect(certified.length).toBeGreaterThanOrEqual(fewest);
      expect([brokenTooOften(certified, bound, 0.05), mean(certified) < 0.8 * bound]).toEqual([false, true]);
    }
  });

  simulation('is told what it saved', { timeout: 3_600_000 }, async () => {
    const settings = [{ wrongAnswerCost: 30 }, { wrongAnswerCost: 30, handOverCost: 12 }];
    const agents = fc.sample(habitsWith(settings, ['fully', 'bare']), { seed: 2, numRuns: 20 });
    const missed = [];
    for (const [seed, habits] of agents.entries()) {
      const truth = await work(`saving${seed}`, habits, seed);
      const { low, high } = (await service.get(agentPath(`saving${seed}`, 'report'))).savings.total;
      console.log(JSON.stringify(habits), ...[truth, low, high].map(Math.round));
      missed.push(Number(truth < low || truth > high));
    }
    expect(binomialCdf(sum(missed) - 1, missed.length, 0.05)).toBeLessThan(0.95);
  });
});
