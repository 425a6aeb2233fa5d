// Signs that a gate's promise may not be kept, or cannot be checked.
import { DEFAULT_SETTINGS } from '../../contract/defaults.js';
import type { ReportFinding } from '../../contract/report.js';
import { inForce, isInherited } from '../../decision/gates.js';
import { riskOf } from '../../decision/risks.js';
import { differenceInterval, type Proportion, wilsonInterval } from '../../statistics/bounds/intervals.js';
import { GATING, verdictAt } from '../aggregate/run-table.js';
import { followedGates } from '../aggregate/served.js';
import { counted, named, percent } from '../present/format.js';
import { BEYOND_NOISE, ENOUGH_RUNS, type Facts } from './rule.js';

/** The chance that an agent which picks its control runs rightly goes so long without one. */
const BY_CHANCE = 0.01;

export function noControlRuns({ tally: { table }, policy: { settings } }: Facts): ReportFinding[] {
  const [times, gating] = [table.at.values, table.gating.values];
  let [lastControl, gated] = [Number.NEGATIVE_INFINITY, 0];
  for (let row = 0; row < times.length; row++)
    if (gating[row] === GATING.control) lastControl = Math.max(lastControl, times[row] ?? 0);
  for (let row = 0; row < times.length; row++)
    if (gating[row] === GATING.gated && (times[row] ?? 0) > lastControl) gated++;
  const share = settings.controlShare || DEFAULT_SETTINGS.controlShare;
  if (gated < ENOUGH_RUNS || (1 - share) ** gated > BY_CHANCE) return [];
  return [
    {
      code: 'no_control_runs',
      message: `The last ${counted(gated, 'run')} that obeyed the gates came with no control run, so no gate can be certified anew, and a stop gate cannot be checked.`,
      advice:
        settings.controlShare > 0
          ? 'Post runs with "gated": true, or use a client, and the control runs are picked for you.'
          : 'Set controlShare above 0.',
      data: { gated },
    },
  ];
}

const NEWEST_RUNS = 200;

/** A smaller change than this in how often a gate fires is not worth a look. */
const SMALLEST_SHIFT = 0.05;

/** Without labels, scores that fall may mean a worse agent and a gate doing its job. So this warns, and withdraws nothing. */
export function scoreShift(facts: Facts): ReportFinding[] {
  const gate = followedGates(facts.policy).recovery;
  if (!inForce(gate)) return [];
  const { before, newest } = firingOverTime(facts);
  if (Math.min(before.n, newest.n) < ENOUGH_RUNS) return [];
  const [was, is] = [before.count / before.n, newest.count / newest.n];
  const { low, high } = differenceInterval(newest, before, BEYOND_NOISE);
  // Scores that rise threaten only a bound on the answers that are accepted.
  const shifted = low > 0 || (high < 0 && riskOf(gate).violation({ fires: false, verdict: false }));
  if (!shifted || Math.abs(is - was) < SMALLEST_SHIFT) return [];
  return [
    {
      code: 'score_shift',
      message: `Scores have ${is > was ? 'fallen' : 'risen'}: the recovery gate fires on ${percent(is)} of the newest ${counted(newest.n, 'run')}, and on ${percent(was)} of the labelled runs that it rests on.`,
      advice:
        'Label a random sample of the new runs, to learn whether the answers changed or only their scores. If the agent changed, give it a new version.',
      data: { before: was, newest: is, runs: newest.n },
    },
  ];
}

/** How often the served recovery gate fires on the newest runs, and on the earlier ones that it could rest on. */
function firingOverTime({
  tally: { table, versions },
  policy,
}: Facts): Record<'before' | 'newest', Proportion> {
  const gate = followedGates(policy).recovery;
  const from = Date.parse(gate.certifiedOn?.from ?? '') || 0;
  const release = versions.get(policy.version)?.number;
  const [numbers, verdicts] = [table.version.values, table.verdict.values];
  const [gating, fires] = [table.gating.values, table.fires.values];
  // Runs of other releases are passed over, as if they were older than any.
  const times = Float64Array.from(table.at.values, (at, row) =>
    isInherited(gate) || numbers[row] === release ? at : -1,
  );
  const cut = times.toSorted().at(-NEWEST_RUNS) ?? 0;
  const [before, newest] = [
    { count: 0, n: 0 },
    { count: 0, n: 0 },
  ];
  times.forEach((at, row) => {
    const restsOn = gating[row] !== GATING.gated && verdictAt(verdicts, row) !== null;
    if (at < from || (at < cut && !restsOn)) return;
    const side = at < cut ? before : newest;
    side.n++;
    side.count += fires[row] ?? 0;
  });
  return { before, newest };
}

/** A gate that keeps its bound overall is bound to pass it a little on some intents. */
const FAR_OVER = 1.5;

export function unevenGate({ figures, policy }: Facts): ReportFinding[] {
  return figures.intents.flatMap(({ intent, gateRates }) =>
    (['recovery', 'stop'] as const).flatMap((action): ReportFinding[] => {
      const gate = followedGates(policy, intent)[action];
      const { maxRate = 1 } = gate;
      const { runs = 0, rate = 0 } = gateRates[action] ?? {};
      const { low } = wilsonInterval({ count: rate * runs, n: runs }, BEYOND_NOISE);
      if (runs < ENOUGH_RUNS || low <= maxRate || rate < FAR_OVER * maxRate) return [];
      return [
        {
          code: 'uneven_gate',
          message: `The ${action} gate's bound of ${percent(maxRate)} is for all intents together. For ${named(intent)} alone, ${riskOf(gate).describe(percent(rate))}.`,
          advice: policy.settings.gatesByIntent
            ? 'Label more runs of that intent, until it has gates of its own.'
            : 'Set gatesByIntent, to give each intent with runs enough its own gates.',
          data: { gate: action, intent, rate, runs, maxRate },
        },
      ];
    }),
  );
}
