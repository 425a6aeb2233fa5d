// The gates for all intents, or for one: sample, threshold, choice, effect.

import type { Gate, GateSet, Policy } from '../contract/policy.js';
import type { Known, ScoreName } from '../contract/vocabulary.js';
import { isBelow } from '../decision/decide.js';
import { buildGates, gateAt, inForce, inherited, mapGates, type PerGate } from '../decision/gates.js';
import { boundOf, fewestToCertify, riskOf } from '../decision/risks.js';
import { defaultRecoveryOf, thresholdOf } from '../decision/thresholds.js';
import { knows } from '../scoring/features/known.js';
import { wilsonInterval } from '../statistics/bounds/intervals.js';
import { shiryaevRobertsAlarm } from '../statistics/bounds/shiryaev-roberts.js';
import { isTrusted } from './audit.js';
import { type Basis, basisOf, caughtAt, certify, firingOf, tooFewRuns, withEffect } from './certify.js';
import { chooseByBound, orBetterDefault } from './choose.js';
import { chooseByCost } from './costs/by-cost.js';
import { ALARM, currentOf } from './drift.js';
import { isExample, isRight, type Observation, type Origin } from './example.js';
import { FEWEST_LABELS } from './models/learn.js';
import { type History, pricedRunsOf, sampleOf, tasksThatCount } from './sample.js';
import { onePerTask, type Scorer } from './scorer.js';

/** What all gates of a fit are made from. `intents` are those that get gates and rates of their own. */
export type Context = {
  history: History;
  scorers: PerGate<Scorer>;
  defaults: Policy['defaults'];
  intents: readonly string[];
  /** Those already worked out for all intents, since states share most of their scorers. */
  bases?: Map<Scorer, Basis>;
};

const MODEL_NEEDS = `a model takes ${FEWEST_LABELS.runs} labelled runs, with ${FEWEST_LABELS.ofEachVerdict} of each verdict`;
const NONE_WRONG = 'no run is labelled wrong, so the labels may not be telling runs apart';
const DRIFTED =
  'the data drifted: a gate broke its bound on recent runs, and only later runs can certify a new one';

/** Also gives what each gate rests on. `previous` are the gates that were served until now. */
export function fitGates(
  context: Context,
  previous?: GateSet,
  intent?: string,
): { set: GateSet; bases: PerGate<Basis> } {
  const { history, scorers, defaults } = context;
  const { labelled, settings } = history;
  const bases = buildGates((name): Basis => {
    const scorer = gateAt(scorers, name);
    const basis =
      context.bases?.get(scorer) ??
      basisOf(scorer, sampleOf(history, scorer, intent), boundOf(settings, name.action));
    context.bases?.set(scorer, basis);
    return basis;
  });

  const noneWrong = history.sampled.every((run) => isExample(run) && run.correct && isRight(run));
  const audit = labelled.every(isTrusted)
    ? ''
    : "; a judge's labels certify nothing, so audit some of its runs";
  const recent = history.runs.filter((run) => (intent ?? run.intent) === run.intent);
  const gates = buildGates((name): Gate => {
    const basis = gateAt(bases, name);
    const gate = basis.scorer.lacksModel ? withoutModel(basis) : certify(basis);
    if (inForce(gate))
      return noneWrong
        ? { status: 'default', runs: gate.runs, reason: NONE_WRONG }
        : withBackstop(gate, basis, recent);
    return fallBack(
      { ...gate, reason: gate.reason + audit },
      previous && gateAt(previous.gates, name),
      basis,
    );
  });

  const servedOn = (score: ScoreName): number =>
    thresholdOf(gates.recovery[score], defaultRecoveryOf({ defaults, settings }, score));
  const priced = settings.wrongAnswerCost === null ? [] : pricedRunsOf(history, intent);
  const chosen =
    priced.length > 0 ? chooseByCost(gates, bases, priced, history, servedOn) : chooseByBound(gates, bases);
  const measured = mapGates(chosen, (gate, name) => {
    const basis = gateAt(bases, name);
    const rated = intent === undefined ? context.intents : [intent];
    if (inForce(gate))
      return withOrigin(
        withEffect(gate, basis, rated),
        gate.bounds ? basis.sample.all.map(({ run }) => run) : priced,
        basis,
      );
    if (name.action === 'stop' || basis.sample.all.length === 0) return gate;
    return { ...gate, caught: caughtAt(basis, servedOn(name.score)) };
  });
  const mayDefault = intent === undefined && priced.length === 0 && settings.maxAcceptedError === null;
  const set = mayDefault ? orBetterDefault(measured, bases.recovery, defaults) : measured;
  return {
    set: { ...set, recommended: set.recommended ?? uncertifiedChoice(set, previous, context) },
    bases,
  };
}

/** The gate on a judge's score for a proposed call. A run is held up if any of its actions is, so its lowest counts. */
export function certifyProposals({ labelled, lineage, settings }: History, judge: Known): Gate {
  const bound = boundOf({ ...settings, maxAcceptedError: null }, 'recovery');
  const cases = onePerTask(
    currentOf(labelled, lineage).filter(
      (run) =>
        run.origin === 'own' &&
        run.correct &&
        isTrusted(run) &&
        knows(run.final, [judge]) &&
        run.lowestAction !== undefined,
    ),
  ).map(({ lowestAction = 1 }) => ({ score: lowestAction, verdict: true }));
  const threshold = riskOf(bound).threshold(cases, bound);
  if (threshold === null)
    return tooFewRuns({ action: 'recovery', score: 'judge' }, cases.length, fewestToCertify(bound));
  return { status: 'certified', threshold, ...bound, runs: cases.length };
}

function withoutModel({ scorer: { name }, sample, bound }: Basis): Gate {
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
function withOrigin(gate: Gate, runs: readonly Observation[], { sample, bound }: Basis): Gate {
  const from = (origin: Origin): Observation | undefined => runs.findLast((run) => run.origin === origin);
  const borrowed = from('environment') ?? from('release');
  if (!borrowed) return gate;
  const fromEnvironment = borrowed.origin === 'environment' ? { fromEnvironment: borrowed.environment } : {};
  return {
    ...inherited(gate, { fromVersion: borrowed.version, ...fromEnvironment }),
    ...(gate.bounds && { needed: Math.max(0, fewestToCertify(bound) - sample.own) }),
  };
}

/** A gate that cannot be had serves the default, or the number that it had before where its bound makes that the safer. */
function fallBack(
  gate: Gate,
  previous: Gate | undefined,
  { sample: { drifted }, bound: { bounds } }: Basis,
): Gate {
  if (previous?.threshold === undefined || (previous.bounds ?? 'maxNeedlessRecovery') !== bounds) return gate;
  const withdrawn = drifted && previous.status !== 'default' && gate.needed !== 0;
  return {
    ...gate,
    threshold: previous.threshold,
    bounds,
    ...(withdrawn && { status: 'withdrawn', reason: DRIFTED }),
  };
}

/** With no gate in force, answers stay on a score that had one. Else they follow the judge, or `evidence` where most runs make calls. */
function uncertifiedChoice(
  { gates }: GateSet,
  previous: GateSet | undefined,
  { history: { runs }, defaults }: Context,
): ScoreName {
  if (previous?.recommended && gates.recovery[previous.recommended].threshold !== undefined)
    return previous.recommended;
  if (defaults?.judge) return 'judge';
  const withoutCalls = runs.filter(
    ({ answers: [first] }) => first?.evidence === null && first.reported !== null,
  );
  return 2 * withoutCalls.length > runs.length ? 'reported' : 'evidence';
}

// A certificate implies how often its gate should fire, and live runs show how often it does. That takes
// no labels, and no idea of the cause: a changed agent, an outage, or labels that were no random sample.

/** No labelled run is set aside, so a gate comes back once this many have been as it expects. */
const RUNS_WATCHED = 500;

/** The normal quantile of a one-sided bound at 99.5%. */
const Z = 2.576;

const FIRES_TOO_OFTEN = 'it fires far more often on recent runs than on those that certified it';

/** The recovery gate, or a withdrawn one if it fires on too many of these runs, which are oldest first. */
export function withBackstop(gate: Gate, basis: Basis, runs: readonly Observation[]): Gate {
  const { status, threshold = 0, bounds, maxRate = 1 } = gate;
  const { scorer } = basis;
  if (status !== 'certified' || scorer.name.action !== 'recovery' || bounds === 'maxAcceptedError')
    return gate;

  const { right, wrong } = firingOf(basis, threshold);
  const implied = wilsonInterval({ count: right.count + wrong.count, n: right.n + wrong.n }, Z).high;
  const live = runs.filter((run) => run.live && run.origin === 'own' && run.intervention?.kind !== 'stopped');
  const fired = onePerTask(live.slice(-RUNS_WATCHED)).flatMap((run) => {
    // A recorded probability came from an earlier model, so the recorded state is scored anew.
    const recorded = run.reading?.score === scorer.name.score && !scorer.served ? run.reading.value : null;
    const score = recorded ?? scorer.scoreOf(run);
    return score === null ? [] : isBelow(score, threshold);
  });
  if (shiryaevRobertsAlarm(fired, Math.max(maxRate, implied), ALARM) === null) return gate;
  return { status: 'withdrawn', threshold, bounds, runs: gate.runs, reason: FIRES_TOO_OFTEN };
}
