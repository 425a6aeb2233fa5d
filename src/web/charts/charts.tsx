// Charts, as inline SVG. None holds users' text: names stand in the HTML around it.

import * as Plot from '@observablehq/plot';
import { raw } from 'hono/html';
import type { JSX } from 'hono/jsx/jsx-runtime';
import { parseHTML } from 'linkedom';
import type { Step } from '../../contract/assessment.js';
import type { ScoreBlock } from '../../contract/figures.js';
import type { Report, WhatIf } from '../../contract/report.js';
import type { Thresholds } from '../../contract/thresholds.js';
import { SCORE_NAMES, type ScoreName } from '../../contract/vocabulary.js';
import type { Section } from '../../report/present/table.js';
import { curvesOf } from '../../report/sections/gates.js';

const { document } = parseHTML('<html></html>');

/** A score keeps its colour on every page, and has a dash of its own for where colour cannot be seen. */
const STROKES = {
  reported: { stroke: 'var(--reported)', strokeDasharray: '7 3' },
  evidence: { stroke: 'var(--evidence)', strokeDasharray: '2 2.5' },
  probability: { stroke: 'var(--probability)', strokeDasharray: 'none' },
  judge: { stroke: 'var(--judge)', strokeDasharray: '8 2 2 2' },
  'step cap': { stroke: 'var(--soft)', strokeDasharray: '9 3 2 3' },
};

type Line = { name: keyof typeof STROKES; points: [x: unknown, y: number | null | undefined][] };

/** Inline SVG of some lines, with their legend. `marks` are drawn over them. */
function draw(description: string, lines: Line[], { marks = [], x, y }: Plot.PlotOptions): JSX.Element {
  const axis = { tickSize: 0, tickPadding: 6, labelArrow: 'none' } as const;
  const drawn = lines.map(({ name, points }) =>
    Plot.line(points, { ...STROKES[name], strokeWidth: 2, strokeLinecap: 'butt' }),
  );
  const svg = Plot.plot({
    width: 460,
    height: 290,
    marginTop: 24,
    marginBottom: 36,
    x: { ...axis, labelAnchor: 'center', ...x },
    y: { ...axis, grid: true, domain: [0, 1], ticks: 5, ...y },
    r: { range: [2.5, 6.5] },
    marks: [drawn, marks],
    ariaLabel: description,
    className: 'plot',
    document,
  });
  // Plot's own stylesheet would break the content security policy.
  svg.querySelector('style')?.remove();
  svg.setAttribute('role', 'img');
  return (
    <figure class="chart">
      {raw(svg.outerHTML)}
      <figcaption class="legend">
        {lines.map(({ name }) => (
          <span>
            <svg width="26" height="4" aria-hidden="true">
              <path d="M0 2h26" {...STROKES[name]} />
            </svg>
            {name}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}

const PERCENT = { tickFormat: '.0%' };
const INK = 'var(--ink)';

/** The chart that a section asks for. */
export function chartOf(report: Report, name: NonNullable<Section['chart']>): JSX.Element | null {
  if (name === 'timeline') return timelineChart(report);
  if (name === 'recovery' || name === 'stop') return tradeOffChart(report.gates.whatIf, name);
  return report.scores[name] && reliabilityChart(name, report.scores[name]);
}

/** Accuracy against score: the isotonic curve, each bin with its interval, and the ideal diagonal. */
function reliabilityChart(name: ScoreName, { bins, curve }: ScoreBlock): JSX.Element {
  const filled = bins.filter(({ n }) => n > 0);
  const { stroke } = STROKES[name];
  const line: Line = { name, points: curve.map(({ score, accuracy }) => [score, accuracy]) };
  return draw(`Reliability diagram of ${name}`, [line], {
    x: { domain: [0, 1], ticks: 5, grid: true, label: 'Score' },
    y: { ...PERCENT, label: 'Share correct: the best rising fit, and each bin' },
    marks: [
      Plot.line([0, 1], { x: Plot.identity, y: Plot.identity, strokeWidth: 1, strokeOpacity: 0.5 }),
      Plot.text(['too modest'], { frameAnchor: 'top-left', dx: 6, dy: 6 }),
      Plot.text(['too sure'], { frameAnchor: 'bottom-right', dx: -6, dy: -6 }),
      Plot.ruleX(filled, { x: 'meanScore', y1: 'low', y2: 'high', stroke, strokeOpacity: 0.5 }),
      Plot.dot(filled, { x: 'meanScore', y: 'accuracy', r: 'n', fill: stroke, stroke: 'var(--card)' }),
    ],
  });
}

/** Each period's accuracy with its interval, and the mean scores that ought to follow it. */
function timelineChart({ timeline: { periods }, scores }: Report): JSX.Element {
  const x = ({ from }: { from: string }): Date => new Date(from);
  const lines = SCORE_NAMES.filter((name) => scores[name]).map(
    (name): Line => ({ name, points: periods.map((period) => [x(period), period.scores[name]?.meanScore]) }),
  );
  return draw('Accuracy and mean scores over time', lines, {
    x: { type: 'utc', ticks: 4, label: null, inset: 6 },
    y: { ...PERCENT, label: 'Share correct (dots) and mean score (lines)' },
    marks: [
      Plot.ruleX(periods, { x, y1: 'low', y2: 'high', stroke: INK, strokeOpacity: 0.5 }),
      Plot.dot(periods, { x, y: 'accuracy', r: 3.5, fill: INK, stroke: 'var(--card)' }),
    ],
  });
}

/** What each rule gains for the correct runs that it disturbs, with the served gate among them. */
function tradeOffChart(whatIf: WhatIf, gate: 'recovery' | 'stop'): JSX.Element {
  const gain = gate === 'stop' ? 'costSaved' : 'caught';
  const label = gate === 'stop' ? 'Cost saved' : 'Wrong runs caught';
  const lines = curvesOf(whatIf, gate).map(
    ({ rule, points }): Line => ({ name: rule, points: points.map((each) => [each.disturbed, each[gain]]) }),
  );
  const [served, position] = [[whatIf.served[gate]], { x: 'disturbed', y: gain }];
  return draw(`${label} against correct runs disturbed`, lines, {
    // The settings worth choosing disturb few runs, so the axis gives those most of its room.
    x: {
      ...PERCENT,
      type: 'sqrt',
      domain: [0, 1],
      ticks: [0, 0.05, 0.25, 1],
      label: 'Correct runs disturbed',
    },
    y: { ...PERCENT, label },
    marks: [
      Plot.dot(served, { ...position, r: 5, stroke: INK, strokeWidth: 2, ariaLabel: () => 'served' }),
      Plot.text(served, { ...position, text: () => 'served', dy: -13, fill: INK }),
    ],
  });
}

/** A run's scores after each call, with the recovery threshold that decides. */
export function stepsChart(
  steps: (Step & { call: number })[],
  names: ScoreName[],
  gate?: Thresholds,
): JSX.Element {
  const lines = names.map(
    (name): Line => ({ name, points: steps.map(({ call, scores }) => [call, scores[name]]) }),
  );
  const gates = gate && gate.recovery > 0 && gate.recovery <= 1 ? [gate] : [];
  const text = (): string => `recover below this ${gate?.score}`;
  return draw('The scores after each call, against the gate', lines, {
    x: { label: 'Call', inset: 8, tickFormat: 'd', ticks: Math.min(8, steps.length - 1) },
    marks: [
      Plot.ruleY(gates, { y: 'recovery' }),
      Plot.text(gates, { y: 'recovery', text, frameAnchor: 'right', dy: -8 }),
    ],
  });
}
