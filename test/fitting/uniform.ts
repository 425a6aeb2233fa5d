// An agent whose correct runs score evenly from 0.5 to 1, less a shift, so any threshold's true rate is known.
import { seededRandom } from '../../src/statistics/random.js';
import { times } from '../scoring/shorthand.js';
import { simulatedAgent } from './simulation.js';

export function uniformAgent(seed) {
  const [random, agent] = [seededRandom(seed), simulatedAgent(seed)];
  return (count, fields = {}, shift = 0) =>
    times(count, () => {
      const correct = random() < 0.7;
      return agent.run({ correct, confidence: (correct ? 0.5 : 0.2) + 0.5 * random() - shift, ...fields });
    });
}

export const trueRate = (threshold, shift = 0) => Math.max(0, (threshold - 0.5 + shift) / 0.5);

/** The run with its one score at a first, cheap step, so that a stop gate can be certified on it and pays. */
export const asStep = ({ confidence, ...run }) => ({
  ...run,
  events: [
    { id: '1', tool: 'think', runConfidence: confidence },
    { id: '2', tool: 'think', runConfidence: confidence, cost: 100 },
  ],
});

export const labelled = (run, ...labels) => ({
  ...run,
  correct: labels.at(-1)[1],
  labels: labels.map(([source, correct, at = run.at]) => ({ source, correct, at })),
});
