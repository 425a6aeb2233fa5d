// What other thresholds, or a plain cap on steps, would have done.
import type { WhatIf } from '../../contract/report.js';
import { SCORE_NAMES, type ScoreName } from '../../contract/vocabulary.js';
import { ENOUGH_OF_A_VERDICT } from '../aggregate/counting.js';
import { counted, percent } from '../present/format.js';
import type { Section, Sections } from '../present/table.js';

type Point = WhatIf['served']['recovery'] & { setting: string; costSaved?: number | null };
type Curve = { rule: ScoreName | 'step cap'; points: Point[] };

/** For each rule, its settings from the mildest up. */
export function curvesOf(whatIf: WhatIf, gate: 'recovery' | 'stop'): Curve[] {
  const byScore: Partial<WhatIf['recovery']> = whatIf[gate];
  const curves = SCORE_NAMES.map(
    (rule): Curve => ({
      rule,
      points: (byScore[rule] ?? []).map((point) => ({
        ...point,
        setting: `${rule} below ${point.threshold}`,
      })),
    }),
  );
  const caps = whatIf.stepCap.map((point) => ({
    ...point,
    setting: `after ${counted(point.steps, 'step')}`,
  }));
  if (gate === 'stop') curves.push({ rule: 'step cap', points: caps.reverse() });
  return curves.filter(({ points }) => points.length > 0);
}

/** Each rule is listed at its boldest setting within each of these shares of correct runs. */
const ALLOWANCES = { recovery: [0.05, 0.1, 0.25], stop: [0.01, 0.05] };

export const WHAT_IF: Sections = {
  'What if it recovered at other thresholds': (report) => whatIfSection(report.gates.whatIf, 'recovery'),
  'What if it stopped early': (report) => whatIfSection(report.gates.whatIf, 'stop'),
};

function whatIfSection(whatIf: WhatIf, gate: 'recovery' | 'stop'): Section {
  if (Math.min(whatIf.correct, whatIf.runs - whatIf.correct) < ENOUGH_OF_A_VERDICT) return {};
  const boldest = curvesOf(whatIf, gate).flatMap(({ points }) =>
    ALLOWANCES[gate].flatMap((most) => points.findLast(({ disturbed }) => (disturbed ?? 1) <= most) ?? []),
  );
  const rows = [...new Set(boldest)].map(({ setting, caught, disturbed, costSaved = null }) => ({
    rule: setting,
    'wrong caught': percent(caught),
    'correct disturbed': percent(disturbed),
    'cost saved': percent(costSaved),
  }));
  const key = `Replayed on ${counted(whatIf.runs, 'labelled run')} that obeyed no fitted gate, and not certified. A served gate keeps a margin, since it must hold on new runs.`;
  return { key, rows, chart: gate };
}
