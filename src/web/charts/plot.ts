import * as Plot from '@observablehq/plot';
import { raw } from 'hono/html';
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
