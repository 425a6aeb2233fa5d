import { parseHTML } from 'linkedom';
import { describe, expect, test } from 'vitest';
import type { RunDetail } from '../../src/contract/run-views.js';
import { withinTextLimit } from '../../src/contract/text.js';
import { assess } from '../../src/decision/assess.js';
import { defaultPolicy } from '../../src/decision/policy.js';
import { agentPage, standalonePage } from '../../src/web/agent-page.js';
import { agentsPage } from '../../src/web/agents-page.js';
import { problemPage, signInPage } from '../../src/web/problem-page.js';
import { runPage } from '../../src/web/run-page.js';
import { runsPage } from '../../src/web/runs-page.js';
import { FLAT_SCORES, reportOn, runOf, type Sketch, times, variedRuns } from '../report/fixtures.js';

const policy = defaultPolicy('finder');

function pageOn(runs: Sketch[]): string {
  return standalonePage({
    report: reportOn(runs),
    policy,
    source: { files: ['runs.csv'], filters: {}, settings: [] },
  });
}

function pageOfRun(sketch: Sketch, from = 1): string {
  const run = runOf(sketch);
  const detail: RunDetail = {
    ...run,
    correct: null,
    labelledBy: null,
    reasons: [],
    assessment: assess(policy, run, { steps: true }),
  };
  return runPage({ run: detail, policy, from, intent: 'other', attempts: [], heldOut: null, viewer: {} });
}

function textsOf(html: string, selector: string): string[] {
  return [...parseHTML(html).document.querySelectorAll(selector)].map((node) => node.textContent);
}

describe("an agent's page", () => {
  test('answers four questions first', () => {
    const html = pageOn(FLAT_SCORES);
    expect(textsOf(html, '.overview h2')).toEqual([
      'How is it doing?',
      'What do I fix first?',
      'What do the gates buy?',
      'What do I do next?',
    ]);
    expect(textsOf(html, '.overview .headline')).toEqual([
      'Right 98% of the time ',
      'Recover when reported is below 0.5 ○ default',
    ]);
    expect(textsOf(html, '.overview')[0]).toContain("The agent's confidence runs far too low.");
    expect(textsOf(html, '.overview')[0]).toContain('29 more tasks');
  });

  test('says nothing of a stop gate or of attempts to an agent that has no steps and never retries', () => {
    expect(textsOf(pageOn(FLAT_SCORES), 'main')[0]).not.toMatch(/stop early|attempts|retries/);
  });

  test('has no link that leads into something folded, or nowhere', () => {
    const [report, settings] = [reportOn(variedRuns(200)), policy.settings];
    const { document } = parseHTML(agentPage({ report, policy, settings, filters: {}, viewer: {} }));
    const targets = [...document.querySelectorAll('[href^="#"]')].map((link) =>
      document.querySelector(link.getAttribute('href')),
    );
    expect(targets.length).toBeGreaterThan(4);
    expect(targets.filter((target) => !target || target.closest('details'))).toEqual([]);
  });

  test('says why it is empty, where all runs are in another environment', () => {
    const environments = { shown: ['production'], others: ['staging'] };
    const html = agentPage({ report: reportOn([], { environments }), policy, filters: {}, viewer: {} });
    expect(textsOf(html, 'a[href$="environment=staging"]')).toEqual(['staging']);
  });

  test('gives a sentence and its table the same runs', () => {
    const scored = times(40, (i) => ({ confidence: 0.8, correct: i % 4 > 0 }));
    const html = pageOn([...scored, ...times(40, () => ({ correct: false }))]);
    expect(html).toContain('Over 40 labelled runs it averages 0.80, and their labels call 75% correct.');
    expect(textsOf(html, '#scores tbody tr')).toContainEqual(expect.stringMatching(/^reported400\.80/));
  });

  test('shows the judge, signals, attempts and releases only for an agent that has them', () => {
    const parts = ['Attempts', 'Signals', 'Releases', 'The judge'];
    const shown = (runs) => textsOf(pageOn(runs), 'h3').filter((title) => parts.includes(title));
    expect(shown(FLAT_SCORES)).toEqual([]);
    const labels = [{ source: 'judge', correct: true }];
    const rich = times(40, (i) => ({
      version: `v${i % 2}`,
      attempt: 1 + (i % 2),
      signals: { length: i },
      labels,
    }));
    expect(shown(rich)).toEqual(parts);
    expect(textsOf(pageOn(rich), '#gates')[0]).toContain('nothing has been fitted yet');
  });

  test('as a file names what it was made from', () => {
    const source = { files: ['a.csv', 'b.csv'], filters: { intent: 'faq' }, settings: ['wrongAnswerCost=5'] };
    expect(textsOf(standalonePage({ report: reportOn([]), policy, source }), 'main > .note')).toEqual([
      'From a.csv, b.csv, filtered by intent "faq", with wrongAnswerCost=5.',
    ]);
  });

  test.each<[string, Sketch[], number]>([
    ['no runs', [], 0],
    ['no labels', [{ confidence: 0.4 }], 0],
    ['one correct run', [{ confidence: 1, correct: true }], 1],
    ['one wrong run', [{ correct: false, events: [{ confidence: 0 }] }], 2],
    ['varied runs', variedRuns(200), 3],
  ])('with %s has a diagram for each labelled score, and no broken figure', (_, runs, diagrams) => {
    const html = pageOn(runs);
    expect(textsOf(html, 'svg[aria-label^="Reliability diagram"]')).toHaveLength(diagrams);
    expect(html).not.toMatch(/NaN|undefined|Infinity|\[object|⚠/);
  });

  test("gives every chart's figures as a table", () => {
    const charts = [...parseHTML(pageOn(variedRuns(200))).document.querySelectorAll('.chart')];
    expect(charts).toHaveLength(6);
    for (const chart of charts) expect(chart.closest('.card')?.querySelector('tbody td')).toBeTruthy();
  });

  test('as a file has one stylesheet, and refers to nothing outside itself', () => {
    const html = pageOn(variedRuns(60));
    expect(textsOf(html, 'style')).toHaveLength(1);
    expect(textsOf(html, 'script, form, [src], [href]:not([href^="#"])')).toEqual([]);
  });
});

test('a long run is shown a page of calls at a time', () => {
  const events = times(450, (index) => ({ tool: 'read_file', target: `part${index + 1}.ts` }));
  const html = pageOfRun({ events }, 401);
  expect(textsOf(html, '.calls code')).toEqual(times(50, (index) => `part${401 + index}.ts`));
  expect(textsOf(html, '[aria-label=Calls] button')).toEqual(['Earlier calls']);
});

test('a run without a result leads with its last draft', () => {
  const html = pageOfRun({ events: ['early', false].map((draft) => ({ tool: 'grep', draft })) });
  expect(textsOf(html, '.run section:first-child > *').slice(2, 4)).toEqual(['Last draft', 'false']);
});

test('arguments that were cut say so', () => {
  const marks = (args) =>
    textsOf(pageOfRun({ events: [{ tool: 'write', args: withinTextLimit(args) }] }), '.cut');
  expect(marks({ text: 'é'.repeat(5_000), path: 'a.txt' })).toEqual([
    expect.stringContaining('arguments was cut'),
  ]);
  expect(marks({ text: 'short', path: 'a.txt' })).toEqual([]);
});

test('only a reader who has signed in is offered to sign out', () => {
  const buttons = (signedIn: boolean) =>
    textsOf(
      agentsPage({ agents: [], origin: 'http://localhost', viewer: { signedIn } }),
      'form[action="/sign-out"] button',
    );
  expect([buttons(true), buttons(false)]).toEqual([['Sign out'], []]);
});

describe("users' text stays text", () => {
  const text = `"'></title></svg><mark>&amp;`;
  const at = '2026-03-02T09:00:00.000Z';
  const scores = { reported: 1, evidence: 1, probability: null };
  const filters = { intent: text, binning: text, cursor: text };
  const history = [{ ...policy, version: text }];
  const event = { tool: text, args: { [text]: text }, output: text, status: 'failed' } as const;

  test.each<[string, () => string]>([
    [
      'agents',
      () =>
        agentsPage({
          agents: [{ agent: text, runs: 1, labelled: 0, events: 0, lastRunAt: at, policy, alerts: [] }],
          origin: text,
          viewer: { signedIn: true, name: text },
        }),
    ],
    [
      'agent',
      () =>
        agentPage({
          report: reportOn(variedRuns(60, text), { agent: text }),
          policy,
          history,
          filters,
          viewer: {},
        }),
    ],
    [
      'runs',
      () =>
        runsPage({
          agent: text,
          runs: [{ id: text, goal: text, intent: text, at, calls: 1, correct: true, scores }],
          nextCursor: text,
          viewer: {},
          filters,
        }),
    ],
    [
      'run',
      () =>
        pageOfRun({
          id: text,
          goal: text,
          scope: [text],
          events: [{ ...event, hits: [text] }],
          labels: [{ correct: true, note: text }],
        }),
    ],
    ['sign-in', () => signInPage({ error: text, next: text })],
    ['error', () => problemPage({ status: 404, title: text, detail: text })],
  ])('on the %s page', (_, render) => {
    const html = render();
    expect(html).not.toContain('<mark');
    expect(textsOf(html, 'main')[0]).toContain(text);
  });
});
