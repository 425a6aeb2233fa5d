import * as Plot from '@observablehq/plot';
import type { WhatIf } from '../../contract/report.js';
import { curvesOf } from '../../report/sections/what-if.js';
import { type Chart, draw, lineOf, PERCENT } from './plot.js';

/** What each rule gains for the correct runs that it disturbs, with the served gate among them. */
export function tradeOffChart(whatIf: WhatIf, gate: 'recovery' | 'stop'): Chart {
  const [gain, label] = gate === 'stop' ? ['costSaved', 'Cost saved'] : ['caught', 'Wrong runs caught'];
  const position = { x: 'disturbed', y: gain };
  const served = [whatIf.served[gate]].filter((effect) => !Object.values(effect).includes(null));
  return draw(`${label} against correct runs disturbed`, {
    // The settings worth choosing disturb few runs, so the axis gives those most of its room.
    x: {
      ...PERCENT,
      type: 'sqrt',
      ticks: [0, 0.01, 0.05, 0.1, 0.25, 0.5, 1],
      label: 'Correct runs disturbed',
    },
    y: { ...PERCENT, label },
    marks: [
      curvesOf(whatIf, gate).map(({ rule, points }) =>
        Plot.line([{ disturbed: 0, [gain]: 0 }, ...points], { ...position, ...lineOf(rule) }),
      ),
      Plot.dot(served, {
        ...position,
        r: 5,
        stroke: 'var(--ink)',
        strokeWidth: 2,
        ariaLabel: () => 'served',
      }),
      Plot.text(served, { ...position, text: () => 'served', dy: -13, fill: 'var(--ink)', fontWeight: 600 }),
    ],
  });
}
