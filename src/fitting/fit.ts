import type { Gate, Gates, Policy } from '../contract/policy.js';
import type { LabelledRun } from '../contract/run.js';
import type { Settings } from '../contract/settings.js';
import { buildGates, type GateName, gateAt, inForce, someGateIs } from '../decision/gates.js';
import { MODEL_FORMAT, type Model, modelOf, scoreOf } from '../decision/model.js';
import { controlShareOf } from '../decision/policy.js';
import { SCORER_REVISION } from '../scoring/revision.js';
import { adviseAttempts } from './attempts.js';
import { hasDrifted } from './drift.js';
import { type Example, exampleOf } from './example.js';
import { freshGate, type Models } from './fresh.js';
import type { Learned } from './learn.js';
import { isUngated, lineageAfter } from './lineage.js';
import { hasEnoughLabels, learnProbability } from './probability.js';
import { learnProspect } from './prospect.js';
import { bequest, lacksRuns, scoresAlike, successor, withdrawn } from './succession.js';

export type FitInput = {
  agent: string;
  /** The number that the new policy gets. */
  number: number;
  version: string | null;
  settings: Settings;
  now: string;
  /** One release's independently labelled runs, oldest first. Read once. */
  runs: Iterable<LabelledRun>;
  /** This release's latest policy, else the agent's latest. */
  previous: Policy | null;
};

export type Fit = {
  policy: Policy;
  /** Each run that the model may have seen, with the probability from one that did not see its task. */
  outOfFold: [runId: string, probability: number | null][];
};

/** Runs in, policy out. The same input always gives the same policy. */
export function fitPolicy(input: FitInput): Fit {
  const { agent, number, version, settings } = input;
  const lineage = lineageAfter(input.previous, number, version);
  const previous = input.previous && scoresAlike(input.previous, settings) ? input.previous : null;

  const examples: Example[] = [];
  const firstGated = settings.defaultStop > 0 ? 0 : (lineage.gatedFrom ?? number);
  for (const run of input.runs) {
    // A number that was never served here comes from elsewhere, with gates unknown.
    if ((run.policy ?? 0) >= number) lineage.gatedFrom ??= number;
    // A stopped run has no outcome, whatever its label says.
    if (run.outcome !== 'stopped')
      examples.push(exampleOf(run, settings.toolKinds, isUngated(run, firstGated)));
  }
  const newest = examples.at(-1)?.at ?? null;
  const sinceDrift = (): Example[] => examples.filter(({ at }) => at > (lineage.driftedAt ?? ''));
  const ungated = (example: Example): boolean => example.ungated;

  const drifted = previous?.version === version && hasDrifted(previous, sinceDrift().filter(ungated));
  if (drifted) Object.assign(lineage, { driftedAt: newest, watchedFrom: null });
  const current = sinceDrift();
  const eligible = current.filter(ungated);
  const models: Models = {
    probability: learnProbability(hasEnoughLabels(current) ? current : examples, eligible, settings),
    prospect: learnProspect(eligible, settings),
  };

  const fresh = buildGates((name) => freshGate(name, eligible, models, settings));
  const leftFor = (name: GateName): Gate | null => {
    const left = previous && bequest(previous, name, settings, version);
    return left && drifted ? withdrawn(left) : left;
  };
  // A gate on a model's score means nothing with another model, so the two are kept or replaced together.
  const keeps = (name: GateName): boolean => {
    const left = leftFor(name);
    return left !== null && inForce(left) && lacksRuns(gateAt(fresh, name));
  };
  const kept = {
    probability: keeps({ action: 'recovery', score: 'probability' }),
    next: keeps({ action: 'stop', score: 'next' }),
  };
  const gates: Gates = {
    ...buildGates((name) => {
      const [own, left] = [gateAt(fresh, name), leftFor(name)];
      if (name.score !== 'probability') return successor(own, left);
      if (kept.probability)
        return successor(
          {
            status: 'default',
            needed: own.needed || 1,
            reason: own.reason ?? 'it waits for the recovery gate',
          },
          left,
        );
      return successor(own, left?.status === 'withdrawn' ? left : null);
    }),
    attempts: adviseAttempts(examples, settings),
  };
  const old = previous && modelOf(previous);
  const model: Model = {
    format: MODEL_FORMAT,
    probability: (kept.probability ? old?.probability : models.probability?.predictor) ?? null,
    prospect: (kept.next ? old?.prospect : models.prospect?.predictor) ?? null,
  };

  if (someGateIs(gates, 'certified')) lineage.watchedFrom ??= newest;
  if (settings.defaultStop > 0 || someGateIs(gates, 'certified', 'inherited')) lineage.gatedFrom ??= number;
  const policy: Policy = {
    agent,
    policy: number,
    version,
    fittedAt: input.now,
    labelled: examples.length,
    scorer: SCORER_REVISION,
    settings,
    controlShare: controlShareOf(gates, settings.controlShare),
    model: model.probability || model.prospect ? model : null,
    gates,
    lineage,
  };
  return { policy, outOfFold: outOfFoldOf(models.probability) };
}

function outOfFoldOf(learned: Learned | null): Fit['outOfFold'] {
  return (learned?.trainedOn ?? []).map((example) => {
    const predictor = learned?.blindTo(example);
    return [example.id, predictor ? scoreOf(predictor, example.final) : null];
  });
}
