import type { Gate, GateSet, Policy } from '../../contract/policy.js';
import type { Settings } from '../../contract/settings.js';
import type { ScoreName } from '../../contract/vocabulary.js';
import type { GateName } from '../../decision/gates.js';
import { buildGates, gateAt, inForce, intentKey, mapGates, usesModel } from '../../decision/gates.js';
import type { Model } from '../../decision/model.js';
import { NO_MODEL } from '../../decision/model.js';
import type { Bound } from '../../decision/risks.js';
import { boundOf, runsNeeded } from '../../decision/risks.js';
import { isJudgeRefuted, isTrusted } from '../audit.js';
import { chooseByCost } from '../costs/choose-by-cost.js';
import type { Example } from '../example.js';
import { tasksThatCount } from '../models/holdout.js';
import { withoutJudgeBias } from '../models/judge-bias.js';
import type { Learned } from '../models/learn.js';
import { FEWEST_LABELS } from '../models/learn.js';
import { learnProbability } from '../models/probability.js';
import { learnStopModel } from '../models/stop-rule.js';
import type { Eligible, UnmarkedStops } from '../sample.js';
import { isRightFor } from '../sample.js';
import type { Context } from './certify.js';
import { certify, tooFewRuns } from './certify.js';
import { withEffect } from './effect.js';
import type { GateScorer } from './gate-score.js';
import { gateScorerOf } from './gate-score.js';
import { recommend } from './recommend.js';
import { onlyIfWorthwhile } from './worthwhile.js';

const MODEL_NEEDS = `a model takes ${FEWEST_LABELS.runs} labelled runs, with ${FEWEST_LABELS.ofEachVerdict} of each verdict`;

/** Gates with the model that they were certified on. */
export type Gated = GateSet &
  Pick<Policy, 'intents'> & {
    model: Model;
    /** How its `probability` was learned. Undefined where that comes from an earlier policy. */
    probability?: Learned | null | undefined;
  };

/** `current` are the examples since the last drift. Those with `unstopped` may certify a stop gate. */
export type FitRuns = {
  examples: readonly Example[];
  current: readonly Example[];
  unstopped: (example: Example) => boolean;
  unmarkedStops: UnmarkedStops;
};

const MOST_INTENTS = 20;

/** Models and gates from runs alone, with nothing taken from earlier policies. */
export function fitGates(runs: FitRuns, context: Context): Gated {
  const { examples, current, unstopped, unmarkedStops } = runs;
  const { settings } = context;
  const ungated = current.filter((example) => example.ungated);
  const refuted = isJudgeRefuted(examples);
  // Models learn from every label. Gates rest on the trusted ones as soon as those are enough.
  const trusted = ungated.filter(isTrusted);
  const recovery = refuted || canCertify(trusted, settings) ? trusted : ungated;
  const eligible: Eligible = { recovery, stop: recovery.filter(unstopped), unmarkedStops };

  const learned = learnProbability(examples, current, eligible, settings);
  const probability = learned && refuted ? withoutJudgeBias(learned) : learned;
  const stopModel = learnStopModel(ungated.filter(unstopped), eligible, settings);
  const scorers = buildGates((name) =>
    gateScorerOf(name, name.score === 'next' ? stopModel : name.score === 'probability' ? probability : null),
  );

  const priced = refuted ? current.filter(isTrusted) : current;
  const someWrong = examples.some((example) => !example.correct || !isRightFor('recovery', example));
  const largest = largestIntents(current);
  const gateSetOf = (intent?: string): GateSet => {
    const belongs = (example: Example): boolean => (intent ?? example.intent) === example.intent;
    const intents = intent === undefined ? largest : [intent];
    const own = { ...eligible, recovery: recovery.filter(belongs), stop: eligible.stop.filter(belongs) };
    const certifyAt = (name: GateName, bound: Bound): Gate => {
      const gate = certifyGate(gateAt(scorers, name), bound, own, context, someWrong);
      const waitsForAudit = gate.status === 'default' && recovery.length < ungated.length;
      return waitsForAudit
        ? { ...gate, reason: `${gate.reason}; a judge's labels count only once audited` }
        : gate;
    };
    const gates = buildGates((name) => certifyAt(name, boundOf(settings, name.action)));
    const certifyRecovery = (score: ScoreName, bound: Bound): Gate =>
      certifyAt({ action: 'recovery', score }, bound);
    const chosen =
      settings.wrongAnswerCost === null
        ? recommend(gates, boundOf(settings, 'recovery'), certifyRecovery)
        : chooseByCost({ gates, scorers, certifyRecovery }, priced.filter(belongs), own.stop, settings);
    return mapGates(chosen, (gate, name) => {
      const measured = withEffect(gate, gateAt(scorers, name), own[name.action], intents);
      return name.score === 'next' ? onlyIfWorthwhile(measured, own.stop) : measured;
    });
  };

  const { gates, recommended = plainScoreOf(examples) } = gateSetOf();
  const intents = largest
    .map((intent) => [intentKey(intent), gateSetOf(intent)] as const)
    .filter(([, own]) => Object.values(own.gates.recovery).some(inForce));
  const model = {
    ...NO_MODEL,
    probability: probability?.predictor ?? null,
    prospect: stopModel?.predictor ?? null,
  };
  return {
    gates,
    recommended,
    ...(intents.length > 0 && { intents: Object.fromEntries(intents) }),
    model,
    probability,
  };
}

function canCertify(examples: readonly Example[], settings: Settings): boolean {
  const name: GateName = { action: 'recovery', score: 'reported' };
  return tasksThatCount(name, examples, settings).length >= runsNeeded(name, settings);
}

function certifyGate(
  scorer: GateScorer,
  bound: Bound,
  eligible: Eligible,
  context: Context,
  someWrong: boolean,
): Gate {
  const { name, learned } = scorer;
  if (usesModel(name)) {
    const runs = tasksThatCount(name, eligible[name.action], context.settings).length;
    const fewest = runsNeeded(name, context.settings);
    if (runs < fewest) return tooFewRuns(name, runs, fewest);
    const reason = name.score === 'next' ? `${MODEL_NEEDS}, and wrong runs of several steps` : MODEL_NEEDS;
    if (!learned) return { status: 'default', runs, reason };
  }
  const gate = certify(scorer, bound, eligible, context);
  if (someWrong || gate.status !== 'certified') return gate;
  const reason = 'no run is labelled wrong, so the labels may not be telling runs apart';
  return { status: 'default', runs: gate.runs, reason };
}

/** Until a gate is in force, `answer` follows `evidence` where a run has events. */
function plainScoreOf(examples: readonly Example[]): ScoreName {
  const withoutEvents = examples.filter(({ answer }) => answer.evidence === null && answer.reported !== null);
  return 2 * withoutEvents.length > examples.length ? 'reported' : 'evidence';
}

function largestIntents(examples: readonly Example[]): string[] {
  const sizes = new Map<string, number>();
  for (const { intent } of examples) sizes.set(intent, (sizes.get(intent) ?? 0) + 1);
  if (sizes.size < 2) return [];
  return [...sizes]
    .sort((a, b) => b[1] - a[1])
    .slice(0, MOST_INTENTS)
    .map(([intent]) => intent);
}
