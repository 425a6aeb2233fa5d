// A simulated agent that works through the real client, and knows what would have happened without the gates.
import { sigmoid } from '../../src/statistics/models/predictor.js';
import { normal } from '../fitting/simulation.js';
import { times } from '../scoring/shorthand.js';

const PROSE = [
  'Your parcel left our warehouse yesterday and should reach you by Friday.',
  'We shipped it a day ago, so expect delivery at the end of the week.',
  'Good news: the package is on its way.',
];
const RECOVERY_CALLS = 2;

/** A task as it would go with no gate. Wrong runs tend to score lower, and to go on for longer. */
export function taskOf(random, { says }) {
  const quality = 0.9 + 1.5 * normal(random);
  const correct = random() < sigmoid(quality);
  const calls = times(2 + Math.floor(4 * sigmoid(normal(random) - quality)), (step) => ({
    tool: 'look',
    args: `${step} ${random()}`,
    output: 'found',
    runConfidence: sigmoid(quality + normal(random)),
  }));
  const wording = Math.floor(1000 * random());
  const answer = (changes) => (says === 'prose' ? PROSE[(wording + changes) % 3] : `${wording + changes}`);
  return { correct, calls, confidence: sigmoid(quality), answer };
}

/** What the recovery gate says to the task's first answer, in the way that this agent asks. */
export function ask(client, run, { asks }, { confidence, answer }) {
  if (asks === 'bare') return run.answer();
  if (asks === 'fully') return run.answer({ confidence, result: answer(0) });
  return confidence < client.thresholds().recovery && !run.control ? 'escalate' : 'accept';
}

/** Obeys. Gives the verdict on what was delivered, if anything was, and what that saved over answering at once. */
export function obey(client, run, random, habits, task) {
  const { correct, calls, confidence, answer } = task;
  const { wrongAnswerCost = 0, handOverCost } = habits.settings;
  const ended = (delivered, spent) => ({
    delivered,
    saved: wrongAnswerCost * (Number(delivered ?? false) - Number(correct)) - spent,
  });
  const handOver = (unspent) =>
    handOverCost === undefined
      ? ended(null, -unspent)
      : ended(random() < habits.takerIsRight, handOverCost - unspent);

  for (const [step, call] of calls.entries()) {
    run.record(call);
    if (!habits.stops || run.next() === 'continue') continue;
    run.finish();
    return handOver(calls.length - step - 1);
  }
  const said = ask(client, run, habits, task);
  if (said === 'escalate') {
    run.finish({ confidence, outcome: 'stopped' });
    return handOver(0);
  }
  if (said === 'accept') {
    run.finish({ confidence, result: answer(0) });
    return ended(correct, 0);
  }
  for (let call = 0; call < RECOVERY_CALLS; call++)
    run.record({ tool: 'check', args: call, output: 'found' });
  const atLast = random() < (correct ? 1 - habits.spoils : habits.mends);
  const changes = habits.says === 'prose' || atLast !== correct || (!correct && random() < 0.3);
  run.finish({ confidence: 0.9, result: answer(Number(changes)) });
  return ended(atLast, RECOVERY_CALLS);
}
