// Asks the judge for an agent that waits for its decision.

import { once } from 'node:events';
import type { Policy } from '../../contract/policy.js';
import type { Judgement, Run } from '../../contract/run.js';
import { decideStep, needsJudge } from '../../decision/decide.js';
import { statesOf } from '../../decision/model.js';
import { judgeOf } from '../../scoring/features/named-inputs.js';
import { addEvent, reachTurns, startRunState } from '../../scoring/run-state.js';
import type { Service } from '../service.js';
import { signatureOf } from './prompt.js';

export type SecondOpinion = (policy: Policy, run: Run) => Promise<Judgement | undefined>;

export const NO_JUDGE =
  'the judge was asked, but there is none: start the service with --judge-url and --judge-model';
const warned = new WeakSet<Service>();

/** For one request, whose runs share the timeout. */
export function startWaiting(service: Service): SecondOpinion | undefined {
  const { judge } = service;
  if (!judge) {
    if (!warned.has(service)) service.log.warn(NO_JUDGE);
    warned.add(service);
    return undefined;
  }
  const waiting = AbortSignal.timeout(judge.options.timeout * 1000);
  const timedOut = once(waiting, 'abort');
  return async (policy, run) => {
    if (waiting.aborted || isSettled(policy, run, signatureOf(judge.model.name, policy.settings)))
      return undefined;
    const reply = await Promise.race([judge.ask(run, policy.settings, waiting), timedOut]);
    return typeof reply === 'object' && 'score' in reply ? reply : undefined;
  };
}

/** A call is spared where no judgement counts or, with costs set, neither the worst nor the best would change the answer. */
function isSettled(policy: Policy, run: Run, judge: Partial<Judgement>): boolean {
  const state = startRunState(run, policy.settings.toolKinds);
  for (const event of run.events) addEvent(state, event);
  reachTurns(state, run);
  if (!needsJudge(policy, state, run)) return true;
  if (run.control || run.proposed || policy.settings.wrongAnswerCost === null) return false;
  // Until a fit has read this judge, its judgements are needed to learn from.
  if (!statesOf(policy).some(({ needs }) => needs?.includes(judgeOf({ ...judge, score: 0 })))) return false;
  const judgements = [undefined, { ...judge, score: 0 }, { ...judge, score: 1 }];
  return (
    new Set(judgements.map((judgement) => decideStep(policy, state, { ...run, judgement }).answer)).size === 1
  );
}
