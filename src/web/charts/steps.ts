import * as Plot from '@observablehq/plot';
import type { Step } from '../../contract/assessment.js';
import type { Thresholds } from '../../contract/thresholds.js';
import type { ScoreName } from '../../contract/vocabulary.js';
import { type Chart, draw, lineOf, STROKES } from './plot.js';

/** The scores after each call, with the recovery threshold that decides and the call after which to stop. */
export function stepsChart(steps: (Step & { call: number })[], names: ScoreName[], gate?: Thresholds): Chart {
  const every = Math.ceil(steps.length / 8);
  const ticks = steps.map(({ call }) => call).filter((call) => call % every === 0);
  const halt = steps.filter(({ next }) => next !== 'continue').slice(0, 1);
  const gates = gate && gate.recovery > 0 && gate.recovery <= 1 ? [gate] : [];
  const { stroke } = STROKES[gate?.score ?? 'evidence'];
  const text = `recover below this ${gate?.score}`;
  return draw('The scores after each call, against the gate', {
    x: { label: 'Call', inset: 8, tickFormat: 'd', ticks },
    y: { domain: [0, 1], ticks: 5, label: 'Score' },
    marks: [
      Plot.ruleX(halt, { x: 'call', stroke: 'var(--bad)' }),
      Plot.text(halt, { x: 'call', text: 'next', frameAnchor: 'top', dy: -14, fill: 'var(--bad)' }),
      names.map((name) => Plot.line(steps, { x: 'call', y: ({ scores }) => scores[name], ...lineOf(name) })),
      Plot.ruleY(gates, { y: 'recovery', stroke, strokeOpacity: 0.6 }),
      Plot.text(gates, { y: 'recovery', text: () => text, frameAnchor: 'right', dy: -8, fill: stroke }),
    ],
  });
}
