// The gates for all intents, or for one: sample, threshold, choice, effect.

import type { Gate, GateSet, Policy } from '../contract/policy.js';
import type { ScoreName } from '../contract/vocabulary.js';
import type { GateName, PerGate } from '../decision/gates.js';
import { buildGates, gateAt, inForce, inherited, mapGates } from '../decision/gates.js';
import type { Bound } from '../decision/risks.js';
import { boundOf, fewestToCertify } from '../decision/risks.js';
import { defaultRecoveryOf, thresholdOf } from '../decision/thresholds.js';
import { isTrusted } from './audit.js';
import type { Basis } from './certify.js';
import { caughtAt, certify, tooFewRuns, withEffect } from './certify.js';
import { onlyIfItPays, orBetterDefault, recommend } from './choose.js';
import { chooseByCost } from './costs/by-cost.js';
import type { Example, Origin } from './example.js';
import { isRight } from './example.js';
import { FEWEST_LABELS } from './models/learn.js';
import type { History, Sample } from './sample.js';
import { pricedRunsOf, sampleOf, tasksThatCount } from './sample.js';
import type { Scorer } from './scorer.js';

/** What all gates of a fit are made from. */
export type Context = { history: History; scorers: PerGate<Scorer>; defaults: Policy['defaults'] };

const MODEL_NEEDS = `a model takes ${FEWEST_LABELS.runs} labelled runs, with ${FEWEST_LABELS.ofEachVerdict} of each verdict`;
const NONE_WRONG = 'no run is labelled wrong, so the labels may not be telling runs apart';
const DRIFTED =
  'the data drifted: a gate broke its bound on recent runs, and only later runs can certify a new one';

export function basesOf({ history, scorers }: Context, intent?: string): PerGate<Basis> {
  return buildGates((name) => {
    const scorer = gateAt(scorers, name);
    return { scorer, sample: sampleOf(history, scorer, intent) };
  });
}

/** `intents` are those whose rates each gate lists, and `previous` the gates that were served until now. */
export function fitGates(
  { history, defaults }: Context,
  bases: PerGate<Basis>,
  {
    intent,
    intents,
    previous,
  }: { intent?: string; intents: readonly string[]; previous?: GateSet | undefined },
): GateSet {
  const { settings } = history;
  const boundFor = ({ action }: GateName): Bound => boundOf(settings, action);
  const bound = boundOf(settings, 'recovery');
  const gates = buildGates((name) => certifyIn(history, gateAt(bases, name), boundFor(name)));
  const priced = settings.wrongAnswerCost === null ? [] : pricedRunsOf(history, intent);
  const chosen =
    priced.length > 0
      ? chooseByCost(gates, bases, priced, settings)
      : mapGates(recommend(gates, bases.recovery, bound), (gate, name) =>
          name.action === 'stop' ? onlyIfItPays(gate, gateAt(bases, name)) : gate,
        );

  const measured = mapGates(chosen, (gate, name) => {
    const basis = gateAt(bases, name);
    if (inForce(gate))
      return withLender(
        withEffect(gate, basis, intents),
        gate.bounds ? basis.sample.examples : priced,
        basis.sample,
        boundFor(name),
      );
    const fallen = fallBack(gate, previous && gateAt(previous.gates, name), basis.sample, boundFor(name));
    if (name.action === 'stop') return fallen;
    const caught = caughtAt(
      basis,
      thresholdOf(fallen, defaultRecoveryOf({ defaults, settings }, name.score)),
    );
    return basis.sample.cases.length > 0 ? { ...fallen, caught } : fallen;
  });
  const mayDefault = intent === undefined && priced.length === 0 && bound.bounds === 'maxNeedlessRecovery';
  const set = mayDefault ? orBetterDefault(measured, bases.recovery, defaults, bound) : measured;
  return { ...set, recommended: set.recommended ?? uncertifiedChoice(set, previous, history) };
}

/** `certify`, with what only the whole history can tell of why there is no gate. */
function certifyIn(history: History, basis: Basis, bound: Bound): Gate {
  const { labelled } = history;
  const gate = basis.scorer.lacksModel ? withoutModel(basis, bound) : certify(basis, bound);
  if (inForce(gate))
    return labelled.some((run) => !run.correct || !isRight(run))
      ? gate
      : { status: 'default', runs: gate.runs, reason: NONE_WRONG };
  const awaitsAudit = !history.believesJudge && !labelled.every(isTrusted);
  return awaitsAudit ? { ...gate, reason: `${gate.reason}; a judge's labels count only once audited` } : gate;
}

function withoutModel({ scorer: { name }, sample }: Basis, bound: Bound): Gate {
  const usable = sample.examples.filter(
    (run) => run.origin === 'own' && (name.action === 'recovery' || run.steps.length > 0),
  );
  const [runs, fewest] = [tasksThatCount(usable, bound), fewestToCertify(bound)];
  if (runs < fewest) return tooFewRuns(name, runs, fewest);
  return {
    status: 'default',
    runs,
    reason: name.score === 'next' ? `${MODEL_NEEDS}, and wrong runs of several steps` : MODEL_NEEDS,
  };
}

/** A gate that rests on runs from elsewhere says whose they are, and how many of its own it lacks. */
function withLender(gate: Gate, examples: readonly Example[], { own }: Sample, bound: Bound): Gate {
  const from = (origin: Origin): Example | undefined => examples.findLast((run) => run.origin === origin);
  const lender = from('environment') ?? from('release');
  if (!lender) return gate;
  const fromEnvironment = lender.origin === 'environment' ? { fromEnvironment: lender.environment } : {};
  return {
    ...inherited(gate, { fromVersion: lender.version, ...fromEnvironment }),
    ...(gate.bounds && { needed: fewestToCertify(bound) - own }),
  };
}

/** A gate that cannot be had serves the default, or the number that it had before where its bound makes that the safer. */
function fallBack(gate: Gate, previous: Gate | undefined, { drifted }: Sample, { bounds }: Bound): Gate {
  if (previous?.threshold === undefined || (previous.bounds ?? 'maxNeedlessRecovery') !== bounds) return gate;
  const withdrawn = drifted && previous.status !== 'default' && gate.needed !== 0;
  return {
    ...gate,
    threshold: previous.threshold,
    bounds,
    ...(withdrawn && { status: 'withdrawn', reason: DRIFTED }),
  };
}

/** With no gate in force, answers stay on a score that had one. Else they follow `evidence`, where most runs make calls. */
function uncertifiedChoice(
  { gates }: GateSet,
  previous: GateSet | undefined,
  { labelled, unlabelled }: History,
): ScoreName {
  if (previous?.recommended && gates.recovery[previous.recommended].threshold !== undefined)
    return previous.recommended;
  const runs = [...labelled, ...unlabelled];
  const withoutCalls = runs.filter(({ answer }) => answer.evidence === null && answer.reported !== null);
  return 2 * withoutCalls.length > runs.length ? 'reported' : 'evidence';
}
