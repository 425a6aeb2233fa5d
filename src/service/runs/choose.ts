import { type Choice, choiceEnvelopeSchema } from '../../contract/choice.js';
import type { Policy } from '../../contract/policy.js';
import { Problem } from '../../contract/problem.js';
import type { Run } from '../../contract/run.js';
import { type Attempt, attemptOf, choose } from '../../decision/choosing/choose.js';
import { decodeBody } from '../../formats/decode.js';
import { orRefuse, parseItem } from '../../formats/items.js';
import { type Pause, splitJson } from '../../formats/json/split.js';
import { addEvent, startRunState } from '../../scoring/run-state.js';
import { requireAgent } from '../keys.js';
import { pacer } from '../pace.js';
import type { Service } from '../service.js';
import { runOf } from './assess.js';

/** A pull of thresholds waits for the slice under way, so it is short. */
const SLICE_MS = 2;

/** An attempt stands in a list, in an object. */
const LEVELS_AROUND = 2;

/** A choice has no place for warnings, as an assessment has none. */
const warn = (): void => {};

/**
 * Chooses among posted attempts, storing nothing. They are parsed and scored one at a time, so that
 * a large request neither holds the thread nor has all of its events in memory.
 */
export async function choosePosted(
  service: Service,
  body: Buffer,
  onlyAgent: string | null,
): Promise<Choice> {
  const pace = pacer(SLICE_MS);
  const { agent: named, count, runAt } = await openRequest(body, onlyAgent, pace);

  const newest = runAt(count - 1);
  const agent = named ?? newest.agent;
  requireAgent(onlyAgent, agent);
  const policy = await service.policies.current(agent, newest.version);
  const attempts: Attempt[] = [];
  for (let index = 0; index < count; index++) {
    const run = index === count - 1 ? newest : runAt(index);
    if (run.agent !== agent)
      throw new Problem(422, `attempt ${index}: it names another agent: choose among one agent's attempts`);
    attempts.push(await judge(policy, run, pace));
    if (pace.isDue()) await pace.take();
  }
  return choose(policy, attempts);
}

async function openRequest(
  body: Buffer,
  onlyAgent: string | null,
  pace: Pause,
): Promise<{ agent: string | undefined; count: number; runAt: (index: number) => Run }> {
  const { outline, whole } = await splitJson(Buffer.from(decodeBody(body)), LEVELS_AROUND, pace);
  const { agent, attempts } = orRefuse(choiceEnvelopeSchema.safeParse(outline));
  const context = { agent: agent ?? onlyAgent ?? undefined, warn };
  const runAt = (index: number): Run =>
    runOf(parseItem('runs', { value: whole(attempts[index]) }, context), `attempt ${index}: `);
  return { agent, count: attempts.length, runAt };
}

async function judge(policy: Policy, run: Run, pace: Pause): Promise<Attempt> {
  const state = startRunState(run, policy.settings.toolKinds);
  for (const event of run.events) {
    addEvent(state, event);
    if (pace.isDue()) await pace.take();
  }
  return attemptOf(policy, state, run);
}
