// An agent that asks a judge before each answer, where the calls say nothing of what is right.

import { mean } from 'simple-statistics';
import { expect, onTestFinished } from 'vitest';
import { connect } from '../../src/client/client.js';
import { sigmoid } from '../../src/statistics/models/predictor.js';
import { seededRandom } from '../../src/statistics/random.js';
import { normal } from '../fitting/simulation.js';
import { times } from '../scoring/shorthand.js';
import { useJudge } from '../support/judge.js';
import { agentPath, startService } from '../support/service.js';
import { simulation } from '../support/trials.js';

simulation('an agent that obeys its judge is right more often, and its certificate is true', async () => {
  const judge = await useJudge();
  const service = await startService(undefined, [...judge.flags, '--judge-calls-per-day', '10000']);
  onTestFinished(service.stop);
  const random = seededRandom(3);
  /** Known to the judge alone, so that no model can read them in the answer's words. */
  const scores = new Map();
  judge.reply = (prompt) => JSON.stringify({ score: scores.get(/draft ([\d.]+)$/.exec(prompt)?.[1]) ?? 50 });
  function draft(correct) {
    const name = `${random()}`;
    scores.set(name, Math.round(100 * sigmoid(normal(random) + (correct ? 1.5 : -1.5))));
    return { correct, result: `Your parcel is on its way, says draft ${name}` };
  }

  async function work(client, number) {
    const run = client.start({ id: `${number}`, goal: 'Where is my parcel?', gated: number >= 1000 });
    run.record({ tool: 'get_order', output: 'shipped' });
    const first = draft(random() < 0.7);
    const held = (await run.judge({ result: first.result })) !== 'accept' && number >= 1000;
    if (held) run.record({ tool: 'get_tracking', output: 'in transit' });
    const last = held ? draft(random() < (first.correct ? 0.9 : 0.6)) : first;
    run.finish({ result: last.result });
    run.label(last.correct);
    return { first: first.correct, last: last.correct, held, control: run.control };
  }
  // The first round only records. Later fits must keep the gate, though it hides the verdicts of what it holds back.
  let runs = [];
  for (const round of times(3, Number)) {
    const client = await connect({ agent: 'chat', url: service.url, timeout: 60_000 });
    runs = [];
    for (const number of times([150, 100, 200][round], Number))
      runs.push(await work(client, 1000 * round + number));
    expect(await client.close(120_000)).toBe(true);
    if (round < 2) await service.post(agentPath('chat', 'fit'));
    if (round === 1)
      expect((await service.get(agentPath('chat', 'report'))).served.gates.recovery.status).toBe('certified');
  }

  const gated = runs.filter(({ control }) => !control);
  const share = (those, field) => mean(those.map((run) => Number(run[field])));
  const [right, wrong] = [true, false].map((correct) => gated.filter(({ first }) => first === correct));
  expect(share(right, 'held')).toBeLessThan(0.1);
  expect(share(wrong, 'held')).toBeGreaterThan(0.6);
  expect(share(gated, 'last')).toBeGreaterThan(share(gated, 'first') + 0.08);
});
