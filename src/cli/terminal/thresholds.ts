import type { Thresholds } from '../../contract/thresholds.js';
import { inForce } from '../../decision/gates.js';
import { named, percent } from '../../report/present/format.js';
import {
  attemptsText,
  forecastText,
  ownStopOf,
  recoveryText,
  stopText,
} from '../../report/present/guarantees.js';
import { nextSteps } from '../../report/present/next-steps.js';
import { paragraph } from './text.js';

/** Each gate as a rule that the agent can follow, with what it promises or still needs. */
export function renderThresholds(thresholds: Thresholds, askedIntent?: string): string {
  const { agent, policy, score, recommended, intent, controlShare, next } = thresholds;
  const own = stopText(ownStopOf(thresholds));
  const instead = { ...own, rule: `Or, without assessments: ${own.rule.replace('Stop', 'stop')}` };
  const stops =
    score !== recommended || next.score === score || !inForce(next)
      ? [own]
      : [stopText(next), ...(thresholds.stop > 0 ? [instead] : [])];
  const notes = [
    ...forecastText(thresholds),
    ...(score === recommended ? [] : [`Assessments follow ${recommended}: see --score ${recommended}.`]),
    ...(askedIntent !== undefined && intent === null
      ? [
          `Intent ${named(askedIntent)} has too few runs for gates of its own. These are for all intents together, and their bounds need not hold for it alone.`,
        ]
      : []),
    `Run ${percent(controlShare)} of tasks as control runs, so that the gates can still be measured.`,
    ...(score === recommended ? nextSteps(thresholds) : []),
  ];
  return [
    ...paragraph(
      `Thresholds on ${score} for ${agent}${intent === null ? '' : `, intent ${named(intent)}`} (policy ${policy}${policy === 0 ? ', the defaults' : ''})`,
    ),
    ...[recoveryText(thresholds), ...stops, attemptsText(thresholds)].flatMap(({ rule, status, promise }) => [
      ...paragraph(`${rule} [${status}]`, 2),
      ...paragraph(promise, 4),
    ]),
    '',
    ...notes.flatMap((note) => paragraph(note)),
  ].join('\n');
}
