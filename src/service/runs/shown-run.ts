// A run as its page shows it.

import type { Assessment } from '../../contract/assessment.js';
import type { Policy } from '../../contract/policy.js';
import type { RunDetail, ShownRun } from '../../contract/run-views.js';
import { SCORE_NAMES } from '../../contract/vocabulary.js';
import { answerByScore } from '../../decision/decide.js';
import { modelOf } from '../../decision/model.js';
import { fingerprint } from '../../scoring/calls/fingerprint.js';
import { startRunState } from '../../scoring/run-state.js';
import { listAttempts } from '../../store/queries/attempts.js';
import { readOutOfFold } from '../../store/queries/policies.js';
import type { Service } from '../service.js';
import { getRun } from './runs.js';

export async function showRun(service: Service, agent: string, id: string): Promise<ShownRun> {
  const { queries } = service.database;
  const run = await getRun(service, agent, id);
  const policy = await service.policies.current(agent, run.version);
  const attempts = await listAttempts(queries, agent, run.task ?? id);
  const { intent } = startRunState(run, policy.settings.toolKinds);
  const outOfFold = modelOf(policy) ? await readOutOfFold(queries, agent, policy.policy) : [];
  const heldOut = outOfFold.find(([trainedOn]) => trainedOn === fingerprint(id));
  const assessment = heldOut ? withProbability(run, policy, intent, heldOut[1]) : run.assessment;
  return { run: { ...run, assessment }, policy, intent, attempts, trainedOn: heldOut !== undefined };
}

/**
 * A model flatters the runs that it learned from, so such a run gets the probability that the list and the
 * report give it, and the answer that follows. There is no such figure for its earlier steps.
 */
function withProbability(
  { assessment, events }: RunDetail,
  policy: Policy,
  intent: string,
  probability: number | null,
): Assessment {
  const scores = { ...assessment.scores, probability };
  const usable = events.length > 0 ? scores : { ...scores, evidence: null };
  const byScore = answerByScore(policy, intent, usable);
  const scoreDecides = !assessment.control && SCORE_NAMES.some((name) => name === assessment.decidedBy);
  const { answer, score: decidedBy } = scoreDecides
    ? byScore
    : { answer: assessment.answer, score: assessment.decidedBy };
  const steps = assessment.steps?.map((step, index, all) =>
    index === all.length - 1
      ? { ...step, scores, answer }
      : { ...step, scores: { ...step.scores, probability: null } },
  );
  return { ...assessment, scores, answer, decidedBy, steps };
}
