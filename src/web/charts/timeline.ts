import * as Plot from '@observablehq/plot';
import type { Report } from '../../contract/report.js';
import type { ScoreName } from '../../contract/vocabulary.js';
import { type Chart, draw, lineOf, PERCENT } from './plot.js';

/** Each period's accuracy with its interval, and the mean scores that ought to follow it. */
export function timelineChart({ periods }: Report['timeline'], names: ScoreName[]): Chart {
  const x = ({ from }: { from: string }): Date => new Date(from);
  return draw('Accuracy and mean scores over time', {
    x: { type: 'utc', ticks: 4, label: null, inset: 6 },
    y: { ...PERCENT, label: 'Share correct (dots) and mean score (lines)' },
    marks: [
      names.map((name) =>
        Plot.line(periods, { x, y: ({ scores }) => scores[name]?.meanScore, ...lineOf(name) }),
      ),
      Plot.ruleX(periods, { x, y1: 'low', y2: 'high', stroke: 'var(--ink)', strokeOpacity: 0.5 }),
      Plot.dot(periods, { x, y: 'accuracy', r: 3.5, fill: 'var(--ink)', stroke: 'var(--card)' }),
    ],
  });
}
