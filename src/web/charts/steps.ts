import * as Plot from '@observablehq/plot';
import type { Scores, Step } from '../../contract/assessment.js';
import type { ScoreName } from '../../contract/vocabulary.js';
import { type Chart, draw } from './plot.js';
import { STROKES } from './series.js';

export type StepScores = Scores & { call: number; next: Step['next'] };

/** A threshold that applies to the run, on one of its scores. */
export type GateLine = { action: 'recover' | 'stop'; score: ScoreName; threshold: number };

/** Past this many calls, a dot for each would hide the line. */
const MOST_DOTS = 40;

export function stepsChart(steps: StepScores[], names: ScoreName[], gates: GateLine[]): Chart {
  const every = Math.ceil(steps.length / 8);
  const scores = names.flatMap((name) => [
    Plot.line(steps, { x: 'call', y: name, ...STROKES[name], strokeWidth: 2, strokeLinecap: 'butt' }),
    Plot.dot(steps.length > MOST_DOTS ? [] : steps, {
      x: 'call',
      y: name,
      r: 2.5,
      fill: STROKES[name].stroke,
    }),
  ]);
  const thresholds = gates.flatMap(({ action, score, threshold }) => [
    Plot.ruleY([threshold], { stroke: STROKES[score].stroke, strokeOpacity: 0.6 }),
    Plot.text([threshold], {
      y: Plot.identity,
      text: () => `${action} below this ${score}`,
      frameAnchor: action === 'recover' ? 'right' : 'left',
      dx: action === 'recover' ? 0 : 4,
      dy: threshold < 0.08 ? -8 : 8,
      fill: STROKES[score].stroke,
      stroke: 'var(--card)',
    }),
  ]);
  const halt = steps.filter(({ next }) => next !== 'continue').slice(0, 1);
  return draw('The scores after each call, against the gates', {
    x: {
      label: 'Call',
      inset: 8,
      tickFormat: 'd',
      ticks: steps.map(({ call }) => call).filter((call) => call % every === 0),
    },
    y: { domain: [0, 1], ticks: 5, label: 'Score' },
    marks: [
      Plot.ruleX(halt, { x: 'call', stroke: 'var(--bad)' }),
      Plot.text(halt, { x: 'call', text: 'next', frameAnchor: 'top', dy: -14, fill: 'var(--bad)' }),
      ...scores,
      ...thresholds,
    ],
  });
}
