// Where an agent fails, as one list: its changes, patterns, errors and findings, the most harmful first.

import type { Report, ReportFinding } from '../../contract/report.js';
import { ALERT_CODES, FINDING_MEANINGS } from '../../contract/vocabulary.js';
import { entryOf } from '../aggregate/counting.js';
import { decimal, percent, range, shortened, whole } from '../present/format.js';
import { doubtText } from '../present/runs.js';
import type { Item } from '../present/table.js';

export function fixesOf(report: Report): Item[] {
  const findings = findingFixes(report);
  const patterns = report.patterns.map(patternFix);
  return [
    ...findings.filter(({ tag }) => tag),
    ...patterns.filter(({ tag }) => !tag),
    ...errorFixes(report),
    ...patterns.filter(({ tag }) => tag),
    ...(report.labelled === 0 ? runFindingFixes(report) : []),
    ...findings.filter(({ tag }) => !tag),
  ];
}

/** Confidence this far above accuracy is worth a word. */
const OVERCONFIDENT = 0.2;

function patternFix(pattern: Report['patterns'][number]): Item {
  const { id, description, strength, runs, labelled, accuracy, otherAccuracy, confidence, doubts } = pattern;
  const isConfident = confidence !== null && confidence >= Math.max(0.5, accuracy + OVERCONFIDENT);
  return {
    text: `${description}: ${whole(accuracy * labelled)} of ${whole(labelled)} labelled are right (probably ${range(pattern)}), against ${percent(otherAccuracy)} of the others.`,
    ...(doubts && { more: doubts.map(doubtText) }),
    ...(isConfident && {
      advice: `The agent does not notice: its confidence in them averages ${decimal(confidence)}.`,
    }),
    ...(strength === 'possible' && { tag: 'possible' }),
    runs: { count: runs, filters: { pattern: id } },
  };
}

/** Further ones are in the table of errors. */
const LEADING_ERRORS = 3;
const FEWEST_LABELS = 5;

/** An error does harm where runs do not get over it, unless labels show that they end as well as any. */
function errorFixes({ errors, patterns, findings, accuracy: overall }: Report): Item[] {
  const shown = new Set([...patterns.map(({ id }) => id), ...findings.map(({ data }) => data.pattern)]);
  return errors
    .filter(({ id, unresolved }) => unresolved > 1 && !shown.has(id))
    .filter(({ labelled, accuracy }) => labelled < FEWEST_LABELS || (accuracy ?? 0) < (overall ?? 1))
    .sort((a, b) => b.unresolved - a.unresolved)
    .slice(0, LEADING_ERRORS)
    .map(({ id, tool, example, runs, unresolved, trend }) => ({
      text: `${shortened(tool, 60)} fails with an error such as “${example}”. ${unresolved < runs ? whole(unresolved) : 'All'} of these runs end without getting over it.`,
      ...(trend === 'growing' && { tag: 'growing' }),
      runs: { count: runs, filters: { pattern: id } },
    }));
}

/** Without labels, the findings that hold runs back are the best sign of what goes wrong. */
function runFindingFixes({ gates, runs: all }: Report): Item[] {
  return gates.findings
    .filter(({ code, decides, muted, runs }) => decides && !muted && runs > 1 && code !== 'unverified')
    .map(({ code, runs }) => ({
      text: `In ${percent(runs / all)} of runs, ${FINDING_MEANINGS[code]}.`,
      codes: [code],
      runs: { count: runs, filters: { finding: code } },
    }));
}

type Code = ReportFinding['code'];

/** The findings of each list say one thing, and are shown as one with the advice of the first. */
const ALIKE: Code[][] = [
  ['accuracy_fell', 'release_worse', 'gate_withdrawn', 'score_shift'],
  ['overconfident', 'underconfident', 'needless_recovery'],
  ['constant_tool_score', 'collapsed_scores', 'tracks_length', 'weak_score'],
  ['failing_tool', 'wasted_calls'],
];

/** The rest of the overview says these already. */
const SAID_ELSEWHERE: Code[] = ['unaudited_judge', 'few_failures'];

const MOST_MESSAGES = 4;

function findingFixes(report: Report): Item[] {
  const groups = new Map<Code, ReportFinding[]>();
  for (const finding of report.findings) {
    const { code, data } = finding;
    const isPattern = code === 'warning_sign' && showsAsPattern(data.finding, report);
    if (isPattern || SAID_ELSEWHERE.includes(code)) continue;
    entryOf(groups, ALIKE.find((codes) => codes.includes(code))?.[0] ?? code, () => []).push(finding);
  }
  return [...groups.values()].map((group) => {
    const [first, ...others] = group as [ReportFinding, ...ReportFinding[]];
    const codes = [...new Set(group.map(({ code }) => code))];
    const more = others.slice(0, MOST_MESSAGES).map(({ message }) => message);
    if (others.length > more.length) more.push(`And ${others.length - more.length} more.`);
    const isChange = ALERT_CODES.some((code) => codes.includes(code));
    const isAlert = report.alerts.some((code) => codes.includes(code));
    const tag = isAlert ? 'alert' : isChange ? 'change' : undefined;
    return { text: first.message, more, advice: first.advice, codes, tag, runs: runsOf(first, report) };
  });
}

/** By its own name, or by another trait of just as many runs, of which just as many are right and wrong. */
function showsAsPattern(code: unknown, { patterns, gates }: Report): boolean {
  const { runs, correct = 0, wrong = 0 } = gates.findings.find((row) => row.code === code) ?? {};
  return patterns.some(
    (pattern) =>
      pattern.id === `finding:${code}` ||
      (pattern.runs === runs &&
        pattern.labelled === correct + wrong &&
        pattern.accuracy === correct / pattern.labelled),
  );
}

/** A change leads to the runs since it began. */
function runsOf({ code, data }: ReportFinding, { gates }: Report): Item['runs'] {
  const { from, pattern, finding = code } = data as Partial<Record<string, string>>;
  if (from) return { filters: { from, pattern, correct: code === 'accuracy_fell' ? 'false' : undefined } };
  const fired = gates.findings.find((row) => row.code === finding);
  return fired && { count: fired.runs, filters: { finding } };
}
