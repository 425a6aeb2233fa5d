// What all charts share. No chart holds users' text: names stand in the HTML around it.
import * as Plot from '@observablehq/plot';
import { raw } from 'hono/html';
import type { JSX } from 'hono/jsx/jsx-runtime';
import { parseHTML } from 'linkedom';

const { document } = parseHTML('<html></html>');

/** A score keeps its colour on every page, and has a dash of its own for where colour cannot be seen. */
export const STROKES = {
  reported: { stroke: 'var(--reported)', strokeDasharray: '7 3' },
  evidence: { stroke: 'var(--evidence)', strokeDasharray: '2 2.5' },
  probability: { stroke: 'var(--probability)', strokeDasharray: 'none' },
  judge: { stroke: 'var(--judge)', strokeDasharray: '8 2 2 2' },
  'step cap': { stroke: 'var(--soft)', strokeDasharray: '9 3 2 3' },
};

export type Line = { name: keyof typeof STROKES; points: [x: unknown, y: number | null | undefined][] };

/** Inline SVG of some lines, with their legend. `marks` are drawn over them. */
export function draw(
  description: string,
  lines: Line[],
  { marks = [], x, y }: Plot.PlotOptions,
): JSX.Element {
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
              <path
                d="M0 2h26"
                stroke={STROKES[name].stroke}
                stroke-dasharray={STROKES[name].strokeDasharray}
              />
            </svg>
            {name}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
