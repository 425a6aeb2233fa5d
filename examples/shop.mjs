// A simulated shop assistant with three faults, for docs/first-week.md.
//   log    prints a week of its runs, without labels
//   label  prints the verdicts on 100 of them, picked at random
//   obey   serves 600 more customers, and obeys the gates of the agent "shop"
import { connect } from 'calibrant/client';
import { seeded } from './random.mjs';

const { random, pick, shuffled } = seeded(1);

/** In calls. */
const WRONG_ANSWER_COST = 50;
const MINUTE = 60_000;
const REQUESTS = { refund: 'Refund order', reroute: 'Send to my new address order', track: 'Where is order' };

function firstTry(order) {
  const action = pick(Object.keys(REQUESTS));
  const total = 20 + Math.floor(80 * random());
  const timedOut = random() < 0.08;
  const unverified = random() < 0.12;
  const refused = !timedOut && action === 'refund' && random() < 0.4;
  const call = (tool, output) => ({ tool, args: { order }, output });
  const events = [
    ...(unverified ? [] : [call('verify_identity', 'verified')]),
    call('get_order', timedOut ? 'Error: timed out after 30 s' : { order, total }),
    call(action, refused ? `Error: amount ${total + 5} does not match the total ${total}` : 'done'),
  ];
  const correct = random() < (refused ? 0.1 : timedOut ? 0.25 : unverified ? 0.4 : 0.95);
  const result = `Done. Your reference is ${order}1.`;
  return { id: `order-${order}`, goal: `${REQUESTS[action]} ${order}`, events, result, correct };
}

/** A second look mends most wrong answers, and spoils a few right ones. */
function secondLook(run, first) {
  for (const tool of ['check_policy', 'list_payments'])
    run.record({ tool, args: first.id, output: 'checked' });
  const correct = random() < (first.correct ? 0.98 : 0.7);
  return { result: correct === first.correct ? first.result : first.result.replace('1.', '2.'), correct };
}

async function obey() {
  const calibrant = await connect({ agent: 'shop' });
  let saved = 0;
  for (let order = 5001; order <= 5600; order++) {
    const first = firstTry(order);
    const run = calibrant.start({ id: first.id, goal: first.goal });
    for (const event of first.events) run.record(event);
    const recovers = run.answer({ result: first.result }) === 'recover';
    const { result, correct } = recovers ? secondLook(run, first) : first;
    run.finish({ result });
    if (order % 3 === 0) run.label(correct, { source: 'test' });
    // A control run heeds the findings too, but the report does not count it as having obeyed.
    if (recovers && !run.control) saved += WRONG_ANSWER_COST * (correct - first.correct) - 2;
  }
  if (!(await calibrant.close())) throw new Error('the service did not take every run');
  console.log(`Only a simulation can know it: the gates truly saved ${saved}.`);
}

const week = Array.from({ length: 1000 }, (_, index) => firstTry(1001 + index));

const COMMANDS = {
  log() {
    for (const [index, { correct: _, ...run }] of week.entries())
      console.log(JSON.stringify({ ...run, at: Date.now() - 10 * (week.length - index) * MINUTE }));
  },
  label() {
    console.log('run,correct,source');
    for (const { id, correct } of shuffled(week).slice(0, 100)) console.log(`${id},${correct},test`);
  },
  obey,
};

const command = COMMANDS[process.argv[2]];
if (!command) throw new Error(`say one of: ${Object.keys(COMMANDS).join(', ')}`);
await command();
