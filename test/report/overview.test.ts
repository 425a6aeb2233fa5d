// Each state of the overview, read whole. A sentence that contradicts its neighbour shows here, and nowhere else.
import { describe, expect, test } from 'vitest';
import { renderReport } from '../../src/cli/terminal/report.js';
import { fixesOf } from '../../src/report/overview/fixes.js';
import { overviewOf } from '../../src/report/overview/overview.js';
import { standalonePage } from '../../src/web/agent-page.js';
import { analysisOf, scoredRuns } from './analysis.js';
import { FLAT_SCORES, reportOn, seeded, shopRuns, times } from './fixtures.js';

const unlabelled = ({ correct: _, ...run }) => run;

/** The judge passes `lenience` of the wrong runs, and a person audits the first `audited`. */
function judged(lenience, audited) {
  const random = seeded(3);
  return scoredRuns(random, 600).map(({ correct, ...run }, index) => ({
    ...run,
    labels: [
      { source: 'judge', correct: correct || random() < lenience },
      ...(index < audited ? [{ source: 'human', correct }] : []),
    ],
  }));
}

/** Half of the runs go back after a doubtful first answer, and end right. */
const obeying = times(200, (index) => ({
  policy: 1,
  correct: true,
  confidence: 0.9,
  result: '12',
  events:
    index % 2
      ? [{ tool: 'lookup', runConfidence: 0.9 }]
      : [
          { tool: 'lookup', runConfidence: 0.2, draft: '7' },
          { tool: 'check', recovery: true },
        ],
}));

const plain = () => scoredRuns(seeded(1), 400);

const STATES = {
  'no runs': () => analysisOf([]),
  'no labels': () => analysisOf(shopRuns(300).map(unlabelled)),
  'no scores': () => analysisOf(times(60, (index) => ({ result: 'Yes.', correct: index % 3 > 0 }))),
  'few labels': () => analysisOf(FLAT_SCORES.slice(-20)),
  'a judge only': () => analysisOf(judged(0.6, 0)),
  audited: () => analysisOf(judged(0.03, 150)),
  'a refuted judge': () => analysisOf(judged(0.6, 150)),
  certified: () => analysisOf(plain()),
  'certified, under a filter': () => analysisOf(plain(), {}, { from: '2026-03-01T05:00:00Z' }),
  'by cost': () => analysisOf(plain(), { wrongAnswerCost: 5, recoveryCost: 1, costUnit: 'cents' }),
  obeyed: () => analysisOf([...plain(), ...obeying], { wrongAnswerCost: 20 }),
};

/** Figures move with each change to the fit, and the sentences must not. */
const wordingOf = (text) => text.replace(/\d+([.,]\d+)*/g, '#');

describe.each(Object.entries(STATES))('with %s', (state, analyse) => {
  const { report, policy } = analyse();
  const sentences = overviewOf(report).flatMap(({ question, headline, status, lines, items = [] }) => [
    question,
    ...[headline, status, ...lines, ...items.map(({ text }) => text)]
      .filter(Boolean)
      .map((line) => `  ${line}`),
  ]);
  const source = { files: ['runs.csv'], filters: {}, settings: [] };
  const page = standalonePage({ report, policy, source })
    .replace(/&#39;/g, "'")
    .replace(/&quot;/g, '"')
    .replace(/&lt;/g, '<');
  const terminal = renderReport(report, true).replace(/\s+/g, ' ');

  test('the overview reads as it should', async () => {
    await expect(`${wordingOf(sentences.join('\n'))}\n`).toMatchFileSnapshot(
      `overviews/${state.replace(/\W+/g, '-')}.txt`,
    );
  });

  test('the page and the terminal both say all of it', () => {
    const said = sentences.filter((line) => line.startsWith(' ')).map((line) => line.trim());
    expect(said.filter((line) => !page.includes(line) || !terminal.includes(line))).toEqual([]);
  });

  test('the whole report gives the gate at most one catch rate', () => {
    expect(
      (terminal.match(/(holds back|held back|catches) [<>]?\d+% of [\d, ]*wrong/g) ?? []).length,
    ).toBeLessThan(2);
  });
});

test('the headline after a refuting audit rests on the audited runs alone', () => {
  const runs = judged(0.6, 150);
  const right = runs.filter(({ labels }) => labels[1]?.correct).length;
  const [{ headline }] = overviewOf(analysisOf(runs).report);
  expect(headline).toBe(`Right ${Math.round((100 * right) / 150)}% of the time`);
});

test("the catch rate is that of the gate in the headline, on the report's own runs", () => {
  const { report } = analysisOf(plain(), {}, { from: '2026-03-01T05:00:00Z' });
  const wrong = plain()
    .slice(300)
    .filter(({ correct }) => !correct);
  const { runs, served, gates } = report;
  const [, , { headline, lines }] = overviewOf(report);
  expect([runs, headline]).toEqual([100, expect.stringContaining(served.score)]);
  expect(lines[0]).toContain(
    `${Math.round(100 * gates.whatIf.served.recovery.caught)}% of ${wrong.length} wrong runs`,
  );
});

test('findings that say one thing are shown as one, and keep their codes', () => {
  const report = reportOn(
    times(100, (index) => ({
      confidence: 0.5,
      correct: index % 2 === 0,
      events: [{ tool: 'grep', confidence: 0.5 }],
    })),
  );
  const codes = ['constant_tool_score', 'collapsed_scores'];
  expect(report.findings.map(({ code }) => code)).toEqual(expect.arrayContaining(codes));
  expect(fixesOf(report).filter((fix) => fix.codes?.some((code) => codes.includes(code)))).toMatchObject([
    { codes },
  ]);
});

test('a finding on the very runs of a pattern is not a second thing to fix', () => {
  const runs = times(200, (index) => ({
    result: 'Done.',
    correct: index % 5 ? index % 17 > 0 : index % 50 === 0,
    events: [{ tool: 'refund_order', args: index, output: index % 5 ? 'done' : 'Error: amount too high' }],
  }));
  const { report } = analysisOf(runs);
  expect(report.findings.map(({ code }) => code)).toContain('warning_sign');
  expect(report.patterns.map(({ id }) => id)).not.toContain('finding:action_failed');
  expect(fixesOf(report).filter(({ runs }) => runs?.count === 40)).toHaveLength(1);
});
