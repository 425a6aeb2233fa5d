import type { Child } from 'hono/jsx';
import type { Report } from '../../contract/report.js';
import { SCORE_NAMES } from '../../contract/vocabulary.js';
import type { Section } from '../../report/present/table.js';
import { curvesOf } from '../../report/sections/what-if.js';
import { Legend } from './plot.js';
import { histogramChart, reliabilityChart } from './reliability.js';
import { timelineChart } from './timeline.js';
import { tradeOffChart } from './trade-offs.js';

/** The chart that a section asks for. */
export function chartOf(
  { scores, histograms, timeline, gates: { whatIf } }: Report,
  name: NonNullable<Section['chart']>,
): Child {
  if (name === 'timeline') {
    const names = SCORE_NAMES.filter((score) => scores[score]);
    return [<Legend names={names} />, timelineChart(timeline, names)];
  }
  if (name === 'recovery' || name === 'stop')
    return [<Legend names={curvesOf(whatIf, name).map(({ rule }) => rule)} />, tradeOffChart(whatIf, name)];
  return [scores[name] && reliabilityChart(name, scores[name]), histogramChart(name, histograms[name])];
}
