import * as Plot from '@observablehq/plot';
import type { ScoreBlock } from '../../contract/figures.js';
import type { Report } from '../../contract/report.js';
import type { ScoreName } from '../../contract/vocabulary.js';
import { type Chart, draw, PERCENT, STROKES } from './plot.js';

const SCORE_AXIS = { domain: [0, 1], ticks: [0, 0.25, 0.5, 0.75, 1], tickFormat: String };

/** Accuracy against score: each bin with its interval, the isotonic curve, and the ideal diagonal. */
export function reliabilityChart(name: ScoreName, { bins, curve }: ScoreBlock): Chart {
  const filled = bins.filter(({ n }) => n > 0);
  const { stroke } = STROKES[name];
  const corner = { fontStyle: 'italic', fontSize: 10 };
  return draw(`Reliability diagram of ${name}`, {
    marginBottom: 22,
    x: { ...SCORE_AXIS, label: null, grid: true },
    y: { ...PERCENT, label: 'Share correct' },
    opacity: { type: 'sqrt', range: [0.25, 1] },
    r: { range: [2.5, 6.5] },
    marks: [
      Plot.line([0, 1], { x: Plot.identity, y: Plot.identity, strokeWidth: 1, strokeDasharray: '4 4' }),
      Plot.text(['too modest'], { ...corner, frameAnchor: 'top-left', dx: 6, dy: 6 }),
      Plot.text(['too sure'], { ...corner, frameAnchor: 'bottom-right', dx: -6, dy: -6 }),
      Plot.line(curve, { x: 'score', y: 'accuracy', stroke, strokeWidth: 2.5, strokeOpacity: 0.4 }),
      Plot.ruleX(filled, {
        x: 'meanScore',
        y1: 'low',
        y2: 'high',
        stroke,
        strokeWidth: 1.25,
        strokeOpacity: 'n',
      }),
      Plot.dot(filled, { x: 'meanScore', y: 'accuracy', r: 'n', fill: stroke, stroke: 'var(--card)' }),
    ],
  });
}

/** Correct runs stand above the line and wrong ones hang below it. Unlabelled ones are hollow. */
export function histogramChart(name: ScoreName, bands: Report['histograms'][ScoreName]): Chart {
  const { stroke } = STROKES[name];
  const bar = { x1: 'lo', x2: 'hi', insetLeft: 1, insetRight: 1 };
  const filled = bands.filter(({ runs }) => runs > 0);
  const unlabelled = filled.filter(({ runs, correct, wrong }) => runs > correct + wrong);
  const top = Math.max(...filled.map(({ runs, wrong }) => runs - wrong));
  const bottom = Math.max(...filled.map(({ wrong }) => wrong));
  const ticks = [...new Set([top, -bottom])].filter((count) => Math.abs(count) > (top + bottom) / 8);
  return draw(`Histogram of ${name}`, {
    height: 116,
    marginTop: 10,
    x: { ...SCORE_AXIS, label: `Runs by ${name}: correct above the line, wrong below` },
    y: { domain: [-bottom, top], ticks, tickFormat: compact, label: null, grid: false },
    marks: [
      Plot.rect(filled, { ...bar, y1: 0, y2: 'correct', fill: stroke, fillOpacity: 0.75 }),
      Plot.rect(filled, { ...bar, y1: 0, y2: ({ wrong }) => -wrong, fill: 'var(--soft)' }),
      Plot.rect(unlabelled, {
        ...bar,
        y1: 'correct',
        y2: ({ runs, wrong }) => runs - wrong,
        stroke,
        strokeWidth: 0.75,
      }),
      Plot.ruleY([0], { strokeOpacity: 0.6 }),
    ],
  });
}

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact' });

function compact(count: number): string {
  return COMPACT.format(Math.abs(count));
}
