import pLimit from 'p-limit';
import type { Assessment } from '../../contract/assessment.js';
import type { Policy } from '../../contract/policy.js';
import { Problem } from '../../contract/problem.js';
import type { Run, RunFields } from '../../contract/run.js';
import { assess, startAssessment } from '../../decision/assess.js';
import { stampOf } from '../../decision/control.js';
import { decide } from '../../decision/decide.js';
import {
  describeRefusal,
  type Item,
  isRefusal,
  parseItem,
  type Refusal,
  underPostedIds,
} from '../../formats/items.js';
import type { RawItem } from '../../formats/raw-item.js';
import { assessedCall } from '../../scoring/calls/call.js';
import { failureOf, reachTurns } from '../../scoring/run-state.js';
import { findPreviousAttempt } from '../../store/queries/attempts.js';
import { readWholeRun } from '../../store/queries/runs.js';
import type { RunChange } from '../ingest/commit.js';
import { mergedRun, mergeItem, startPendingRun } from '../ingest/merge.js';
import { keepJudgement } from '../judge/keep.js';
import { CALLS_AT_ONCE } from '../judge/model.js';
import { type SecondOpinion, startWaiting } from '../judge/waiting.js';
import { requireAgent } from '../keys.js';
import { mapYielding, pacer } from '../pace.js';
import { numberedPolicy } from '../policies/policies.js';
import type { Service } from '../service.js';

export type AssessOptions = {
  agent?: string | undefined;
  onlyAgent?: string | null;
  policy?: number | undefined;
  steps?: boolean | undefined;
  judge?: boolean | undefined;
};

/** Assesses runs as they are posted, storing nothing. */
export async function assessPosted(
  service: Service,
  raw: RawItem[],
  options: AssessOptions,
): Promise<Assessment[]> {
  const { onlyAgent = null, policy: number, steps = false } = options;
  // Masked as a stored run is, so that its failure can be compared with an earlier attempt's.
  const redactionOf = await service.redactions.get();
  const context = { agent: options.agent ?? onlyAgent ?? undefined, warn: () => {}, redactionOf };
  const runs = await mapYielding(raw, (entry, index) =>
    runOf(parseItem('runs', entry, context), raw.length > 1 ? `run ${index}: ` : ''),
  );

  const numbered = new Map<string, Policy>();
  const ready: [Policy, Run][] = [];
  for (const run of runs) {
    requireAgent(onlyAgent, run.agent);
    if (number !== undefined && !numbered.has(run.agent)) {
      numbered.set(run.agent, await numberedPolicy(service, run.agent, number));
    }
    const policy = numbered.get(run.agent) ?? (await service.policies.current(run.agent, run.version));
    if (run.gated) Object.assign(run, stampOf(run, policy));
    ready.push([policy, await withPreviousFailure(service, policy, run, mayHaveFailed(run))]);
  }
  const secondOpinion = options.judge && startWaiting(service);
  if (secondOpinion) {
    await pLimit(CALLS_AT_ONCE).map(ready, async ([policy, run]) => {
      run.judgement = (await secondOpinion(policy, run)) ?? run.judgement;
    });
  }
  const assessments: Assessment[] = [];
  const pause = pacer();
  for (const [policy, run] of ready) {
    const assessor = startAssessment(policy, run, { steps });
    for (const event of run.events) {
      assessor.add(event);
      if (pause.isDue()) await pause.take();
    }
    assessments.push(assessor.finish());
    if (pause.isDue()) await pause.take();
  }
  return underPostedIds(assessments, raw);
}

/** Assesses a stored run, by default with the decisions after each event. */
export async function assessStored(service: Service, run: Run, { steps = true } = {}): Promise<Assessment> {
  const policy = await service.policies.current(run.agent, run.version);
  return assess(policy, await withPreviousFailure(service, policy, run, mayHaveFailed(run)), { steps });
}

/** Assesses a run that a post has just touched. `calls` lists only the events with these ids. */
export async function assessChange(
  service: Service,
  change: RunChange,
  eventIds: Set<string>,
  secondOpinion: SecondOpinion | undefined,
): Promise<Assessment> {
  const { agent, id } = change;
  const fields: RunFields = { ...(await service.runStates.fieldsAfter(change)) };
  const policy = await obeyedPolicy(service, agent, fields);
  // One that the service made earlier may be of an earlier state.
  if (fields.judgement?.state && !change.items.some((item) => item.fields?.judgement))
    fields.judgement = undefined;
  const whole = secondOpinion && (await readWholeRun(service.database.queries, change));
  const judgement = whole && (await secondOpinion(policy, whole));
  const { state, positions } = await service.runStates.get(change, policy.settings.toolKinds, change);
  // A conversation may go on after it was finished, and its new draft is then what it answers.
  const latest = change.items.findLast((item) => item.events.length > 0 || item.fields?.result !== undefined);
  if (state.reply !== undefined && latest && latest.fields?.result === undefined) fields.result = undefined;
  reachTurns(state, fields);
  const run = await withPreviousFailure(service, policy, { ...fields, agent, id }, failureOf(state) !== null);
  const calls = [...eventIds]
    .map((eventId) => positions.get(eventId) ?? -1)
    .sort((a, b) => a - b)
    .flatMap((position) => state.calls[position] ?? [])
    .map(assessedCall);
  const assessment = {
    agent,
    run: id,
    policy: policy.policy,
    control: run.control ?? false,
    ...decide(policy, state, { ...run, judgement: judgement ?? run.judgement }),
    calls,
  };
  if (whole && judgement) await keepJudgement(service, whole, judgement);
  return assessment;
}

/** A `gated` run keeps the policy that it was stamped with, so that the stamp says what it obeyed. */
async function obeyedPolicy(service: Service, agent: string, fields: RunFields): Promise<Policy> {
  const current = await service.policies.current(agent, fields.version);
  const { gated, policy = current.policy } = fields;
  if (!gated || policy >= current.policy) return current;
  // A run that comes back after days may find that its policy has left the history.
  return numberedPolicy(service, agent, policy).catch((error) =>
    error instanceof Problem ? current : Promise.reject(error),
  );
}

export function runOf(item: Item | Refusal, place: string): Run {
  const pending = startPendingRun();
  const outcome = isRefusal(item) ? item : mergeItem(pending, item, new Date().toISOString());
  if (!isRefusal(item) && !isRefusal(outcome))
    return { ...mergedRun(item.agent, item.run, pending), proposed: item.proposed };
  throw new Problem(422, place + describeRefusal(outcome as Refusal));
}

/** Without a posted status, the failure may be in the output. */
function mayHaveFailed(run: Run): boolean {
  return run.events.some(({ status, output }) => (status ? status === 'failed' : output !== undefined));
}

/** The attempt before matters only to a run that fails too, so the others are spared the query. */
async function withPreviousFailure<Attempt extends Omit<Run, 'events'>>(
  service: Service,
  policy: Policy,
  run: Attempt,
  fails: boolean,
): Promise<Attempt> {
  if (!fails || run.task === undefined || run.attempt === 1 || run.previousFailure !== undefined) return run;
  const previous = await findPreviousAttempt(service.database.queries, { ...run, task: run.task });
  if (previous === undefined) return run;
  const { state } = await service.runStates.get({ agent: run.agent, ...previous }, policy.settings.toolKinds);
  return { ...run, previousFailure: failureOf(state) ?? undefined };
}
