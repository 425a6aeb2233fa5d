// Runs a real code-search agent on its own logic, fits on the verdicts, and then compares four ways
// to decide on fresh questions. `--seeds 5` repeats that on five shuffles of the questions.
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { connect } from 'calibrant/client';
import { calibrantGates, locate, neverRecovering, ownLogic } from './code-search/agent.mjs';
import { questionsAbout } from './code-search/questions.mjs';
import { withService } from './code-search/service.mjs';
import { toolsFor } from './code-search/tools.mjs';

const PACKAGE = 'drizzle-orm';
const TREE = dirname(fileURLToPath(import.meta.resolve(PACKAGE)));

/** In calls. */
const WRONG_ANSWER_COST = 50;

const TITLES = { own: 'own logic', never: 'never recover', gates: 'default gates', costs: 'gates by cost' };

const { values } = parseArgs({ options: { seeds: { type: 'string', default: '1' } } });
if (!/^[1-9]\d?$/.test(values.seeds)) throw new Error('--seeds takes a whole number from 1 to 99');

/** The same searches come up in every column, and need not be made twice. */
function remembering(tools) {
  const remember = (tool) => {
    const known = new Map();
    return (input) => (known.has(input) ? known : known.set(input, tool(input))).get(input);
  };
  return Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, remember(tool)]));
}

/** A client that keeps the policy of this moment. */
function clientOf(url, agent) {
  return connect({ agent, url, key: '', timeout: 60_000, refreshInterval: Infinity });
}

async function fittedClient(url, agent, settings) {
  for (const [method, path, body] of [
    ['PATCH', 'settings', settings],
    ['POST', 'fit', {}],
  ]) {
    const response = await fetch(`${url}/v1/agents/${agent}/${path}`, { method, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  }
  return clientOf(url, agent);
}

/** Answers the questions and labels each answer. A run that was stopped gets no label, and counts as wrong. */
async function play(calibrant, tools, questions, logic) {
  const results = questions.map((question) => {
    const { run, file, stopped, recovered } = locate(calibrant, tools, question, logic);
    const correct = file === question.answer;
    if (!stopped) run.label(correct, { source: 'test' });
    const calls = run.assess().calls.length;
    const cost = calls + (correct ? 0 : WRONG_ANSWER_COST);
    return { correct, stopped, recovered, calls, cost };
  });
  if (!(await calibrant.close())) throw new Error('the service did not take every event');
  return results;
}

async function compare(url, tools, seed) {
  const agent = `code-search-${seed}`;
  const fresh = questionsAbout(TREE, seed);
  // Runs that begin in the same millisecond are fitted in the order of their ids, so random ones would change the fit.
  const first = fresh
    .splice(0, fresh.length / 2)
    .map((question, index) => ({ ...question, id: String(index).padStart(6, '0') }));
  console.error(`Seed ${seed}: searching ${PACKAGE} for ${first.length} names on the agent's own logic…`);
  await play(await clientOf(url, agent), tools, first, ownLogic);

  // All before any plays, so that no policy has seen a fresh question.
  console.error(`Seed ${seed}: fitting, and searching for ${fresh.length} other names…`);
  const columns = {
    own: [await clientOf(url, agent), ownLogic],
    never: [await clientOf(url, agent), neverRecovering],
    gates: [await fittedClient(url, agent, {}), calibrantGates],
    costs: [await fittedClient(url, agent, { wrongAnswerCost: WRONG_ANSWER_COST }), calibrantGates],
  };
  const results = {};
  let from;
  for (const [name, [client, logic]] of Object.entries(columns)) {
    from = new Date().toISOString();
    results[name] = await play(client, tools, fresh, logic);
  }
  const { savings } = await (await fetch(`${url}/v1/agents/${agent}/report?from=${from}`)).json();
  return { ...results, saved: savings.total };
}

function printComparison(rounds) {
  const mean = (column, field) => {
    const results = rounds.flatMap((round) => round[column]);
    return results.reduce((sum, result) => sum + result[field], 0) / results.length;
  };
  const percent = (field) => (column) => `${(100 * mean(column, field)).toFixed(1)}%`;
  const rows = {
    '': (column) => TITLES[column],
    accuracy: percent('correct'),
    'recovery rate': percent('recovered'),
    'stopped early': percent('stopped'),
    'calls a question': (column) => mean(column, 'calls').toFixed(2),
    'total cost': (column) => mean(column, 'cost').toFixed(2),
  };
  console.log();
  for (const [title, cell] of Object.entries(rows))
    console.log(
      title.padEnd(16) +
        Object.keys(TITLES)
          .map((column) => cell(column).padStart(15))
          .join(''),
    );

  const change = (field) => {
    const share = mean('costs', field) / mean('own', field) - 1;
    return `${Math.abs(100 * share).toFixed(0)}% ${share > 0 ? 'more' : 'less'}`;
  };
  const [cheapest] = Object.keys(TITLES).sort((a, b) => mean(a, 'cost') - mean(b, 'cost'));
  console.log(`
On ${rounds.flatMap(({ own }) => own).length} fresh questions. Total cost is the calls, plus ${WRONG_ANSWER_COST} for a wrong answer. "${TITLES[cheapest]}" cost least.
With gates by cost the agent was right ${percent('correct')('costs')} of the time, against ${percent('correct')('own')} on its own logic.
It spent ${change('calls')} on calls, and ${change('cost')} in all.`);
}

/** The report sees only the gated runs. The demo knows the truth, since it also answered each question at once. */
function printSavings({ saved, never, costs }) {
  const total = (results) => results.reduce((sum, { cost }) => sum + cost, 0);
  const [estimate, low, high] = [saved.estimate, saved.low, saved.high].map(Math.round);
  console.log(
    `The report says that gates by cost saved ${estimate} (${low} to ${high}). They truly saved ${total(never) - total(costs)}.`,
  );
}

console.error('Starting a service…');
await withService(async (url) => {
  const tools = remembering(toolsFor(TREE));
  const rounds = [];
  for (let seed = 1; seed <= Number(values.seeds); seed++) rounds.push(await compare(url, tools, seed));
  printComparison(rounds);
  rounds.forEach(printSavings);
});
