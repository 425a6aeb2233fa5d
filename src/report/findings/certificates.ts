// Signs that a gate's promise may not be kept, or cannot be checked.
import { DEFAULT_SETTINGS } from '../../contract/defaults.js';
import type { ReportFinding } from '../../contract/report.js';
import { riskOf } from '../../decision/risks.js';
import { wilsonInterval } from '../../statistics/bounds/intervals.js';
import { BEYOND_NOISE, ENOUGH_RUNS } from '../aggregate/counting.js';
import { GATING } from '../aggregate/run-table.js';
import { followedGates } from '../aggregate/served.js';
import { counted, named, percent } from '../present/format.js';
import type { Facts } from './rule.js';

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
