// What all charts share.
import * as Plot from '@observablehq/plot';
import { raw } from 'hono/html';
import type { JSX } from 'hono/jsx/jsx-runtime';
import type { HtmlEscapedString } from 'hono/utils/html';
import { parseHTML } from 'linkedom';

export type Chart = HtmlEscapedString;

const { document } = parseHTML('<html></html>');

/** An axis for a share of runs. */
export const PERCENT = { domain: [0, 1], ticks: [0, 0.25, 0.5, 0.75, 1], tickFormat: '.0%' };

/** Inline SVG. No chart holds users' text: names stand in the HTML around it. */
export function draw(description: string, options: Plot.PlotOptions): Chart {
  const axis = { tickSize: 0, tickPadding: 6, labelArrow: 'none' } as const;
  const svg = Plot.plot({
    width: 460,
    height: 270,
    marginLeft: 40,
    marginRight: 12,
    marginTop: 24,
    marginBottom: 36,
    ...options,
    x: { ...axis, labelAnchor: 'center', ...options.x },
    y: { ...axis, grid: true, ...options.y },
    ariaLabel: description,
    className: 'plot',
    document,
  });
  // Plot's own stylesheet would break the content security policy.
  svg.querySelector('style')?.remove();
  svg.setAttribute('role', 'img');
  svg.setAttribute('font-size', '11');
  return raw(svg.outerHTML);
}

type Stroke = { stroke: string; strokeDasharray?: string };

/** A score keeps its colour on every page, and has a dash of its own for where colour cannot be seen. */
export const STROKES = {
  reported: { stroke: 'var(--reported)', strokeDasharray: '7 3' },
  evidence: { stroke: 'var(--evidence)', strokeDasharray: '2 2.5' },
  probability: { stroke: 'var(--probability)' },
  'step cap': { stroke: 'var(--soft)', strokeDasharray: '9 3 2 3' },
} satisfies Record<string, Stroke>;

export function Legend({ names }: { names: (keyof typeof STROKES)[] }): JSX.Element {
  return (
    <div class="legend">
      {names.map((name) => {
        const { stroke, strokeDasharray }: Stroke = STROKES[name];
        return (
          <span>
            <svg width="26" height="4" aria-hidden="true">
              <path d="M0 2h26" stroke={stroke} stroke-width="2" stroke-dasharray={strokeDasharray} />
            </svg>
            {name}
          </span>
        );
      })}
    </div>
  );
}

/** How a series is drawn as a line. */
export function lineOf(name: keyof typeof STROKES): Plot.LineOptions {
  return { ...STROKES[name], strokeWidth: 2, strokeLinecap: 'butt' };
}
