// Finding a run and reading it, in a browser.

import type { Page } from 'playwright-core';
import { beforeAll, describe, expect, test } from 'vitest';
import { times, variedRuns } from '../report/fixtures.js';
import { needing } from '../support/needs.js';
import { agentPath, useService } from '../support/service.js';
import { follow, textOf, useBrowser } from './browser.js';

const idsOn = (page: Page) => page.locator('tbody th a').allInnerTexts();

needing('chromium', describe)('runs', () => {
  const service = useService();
  const open = useBrowser(service);

  beforeAll(async () => {
    const task = { task: 'sum & 50%', goal: 'Сколько будет 2 − 2?' };
    await service.post('/v1/runs?agent=maths', [
      { ...task, id: 'first', attempt: 1, at: '2026-01-01', result: 4, correct: false, confidence: 0.9 },
      {
        ...{ ...task, id: 'second', attempt: 2, at: '2026-01-02', result: 0, correct: true },
        ...{ signals: { logprob: -0.4 }, metadata: { ticket: 'w'.repeat(300) } },
        events: [
          { tool: 'calculate', args: { sum: '2 - 2' }, output: 0, draft: 0, signals: { tokens: 0 } },
          { tool: 'is_negative', args: 0, output: false, metadata: false },
          { tool: 'log', output: '' },
        ],
      },
      {
        id: 'other',
        at: '2026-01-03',
        goal: 'Name a prime',
        confidence: 0.9,
        correct: false,
        outcome: 'stopped',
      },
      { id: 'trial', at: '2026-01-04', confidence: 0.9, correct: false, environment: 'test' },
    ]);
  });

  test('the conversation stands in order with the calls, also in the queue', async () => {
    const messages = [
      { role: 'system', content: 'Follow the policy. '.repeat(30) },
      { role: 'user', content: `${'Background. '.repeat(400)}<b>Why?</b>` },
      { role: 'assistant', tool_calls: [{ name: 'bash', args: { command: 'cd "my app"\npytest' } }] },
      { role: 'tool', content: JSON.stringify({ exit_code: 1, stdout: 'F\n\x1b[31m1 failed' }) },
      { role: 'assistant', content: 'It is red.' },
    ];
    await service.post('/v1/runs', { agent: 'talker', id: 'talk', messages });
    for (const path of ['/agents/talker/runs/talk', '/agents/talker/queue']) {
      const page = await open(path);
      expect(await page.locator('.verbatim').first().innerText()).toMatch(
        /The middle was cut here.*<b>Why\?<\/b>$/s,
      );
      expect(await page.locator('.calls > li').allInnerTexts()).toEqual([
        expect.stringMatching(/^SYSTEM\s+Follow the policy.{1,90}$/),
        expect.stringMatching(/^USER\s+Background/),
        expect.stringMatching(/cd "my app"\n {2}pytest.*F\n {2}1 failed/s),
        expect.stringMatching(/^AGENT\s+It is red.$/),
      ]);
    }
  });

  test("a search leads to a run, and from there to its task's other attempts", async () => {
    const page = await open('/agents/maths/runs');
    await page.getByLabel('Search runs').fill('СКОЛЬКО 50%');
    await follow(page, 'button', 'Search');
    expect(await idsOn(page)).toEqual(['second', 'first']);
    await follow(page, 'link', 'second');
    await follow(page, 'link', 'Attempt 1 wrong');
    expect(await textOf(page, 'h1')).toBe('first');
    await follow(page, 'link', 'All runs of this task');
    expect(await page.locator('tbody tr').allInnerTexts()).toEqual([
      expect.stringMatching(/sum & 50%\s+attempt 2/),
      expect.stringMatching(/sum & 50%\s+attempt 1/),
    ]);
  });

  test("a search finds a tool's name", async () => {
    expect(await idsOn(await open('/agents/maths/runs?q=is_negative'))).toEqual(['second']);
  });

  test("a run's heading says what its row says, also of a judge that an audit refutes", async () => {
    const judge = { source: 'judge', correct: true };
    const audited = times(30, () => ({ labels: [judge, { source: 'test', correct: false }] }));
    await service.post('/v1/runs?agent=lenient', [...audited, { id: 'alone', labels: [judge] }]);
    await service.post(agentPath('lenient', 'fit'));
    const page = await open('/agents/lenient/runs?q=alone');
    expect(await textOf(page, 'tbody .badge')).toBe('✓ judged correct');
    await follow(page, 'link', 'alone');
    expect(await textOf(page, 'h1 + .badge')).toBe('✓ judged correct');
    expect(await textOf(page, '.labels')).toContain('No figure counts it');
  });

  test('the search, the filters and the lists keep each other', async () => {
    const page = await open('/agents/maths/runs?from=2026-01-02');
    await page.getByLabel('Search runs').fill('sum');
    await follow(page, 'button', 'Search');
    expect(await idsOn(page)).toEqual(['second']);
    await follow(page, 'link', 'High score, but wrong');
    expect([await idsOn(page), await page.getByLabel('Search runs').inputValue()]).toEqual([[], 'sum']);
  });

  test("a list of the report's runs leaves out test runs and stopped ones", async () => {
    const page = await open('/agents/maths/runs');
    await follow(page, 'link', 'High score, but wrong');
    expect(await idsOn(page)).toEqual(['first']);
  });

  test('a run shows its goal, result and calls first, unfolded and captioned, with 0 and false', async () => {
    const page = await open('/agents/maths/runs/second');
    const text = (await textOf(page, '.run')).replace(/\s+/g, ' ');
    expect(text).toMatch(/^Goal Сколько будет 2 − 2\? Result 0 Calls 1 calculate /);
    expect(text).toContain('args sum: 2 - 2 output 0 draft 0 signals tokens: 0');
    expect(text).toContain('is_negative args 0 output false metadata false');
    expect(text).toContain('log output empty');
    expect(text).toContain('signals logprob: -0.4 metadata ticket: www');
  });

  test("a run's page gives the API's probability, and beside it the list's, in every release", async () => {
    const runs = variedRuns(240).map(({ probability: _, ...run }, index) => ({
      ...run,
      id: `r${index}`,
      version: index < 120 ? 'old' : 'new',
      at: Date.UTC(2026, 0, 1 + index),
      ...(index % 120 === 1 && { correct: undefined }),
    }));
    await service.post('/v1/runs?agent=fitted', runs);
    for (const version of ['old', 'new']) await service.post(agentPath('fitted', `fit?version=${version}`));
    const page = await open('/agents/fitted/runs?limit=240');
    const column = (await page.locator('thead th').allInnerTexts()).indexOf('probability');
    const shown = await page.locator(`tbody tr > :nth-child(${column + 1})`).allInnerTexts();
    const listed = new Map((await idsOn(page)).map((id, row) => [id, shown[row]]));

    let flattered = 0;
    for (const id of ['r1', 'r2', 'r3', 'r4', 'r5', 'r121', 'r122', 'r123', 'r124']) {
      await page.goto(`/agents/fitted/runs/${id}`);
      expect(listed.get(id), id).toMatch(/^\d\.\d\d$/);
      const { assessment } = await service.get(agentPath('fitted', `runs/${id}`));
      const served = assessment.scores.probability.toFixed(2);
      expect(await textOf(page, '.stats > :last-child dd'), id).toBe(served);
      expect(await textOf(page, '.decision .row .badge'), id).toContain(assessment.answer);
      if (served === listed.get(id)) continue;
      expect(await textOf(page, '.decision'), id).toContain(`gives a probability of ${listed.get(id)}`);
      flattered++;
    }
    expect(flattered).toBeGreaterThan(0);
  });

  test.each([
    ['/agents/maths/runs?q=sum&minScore=high', 'Lowest score', 'high', '0', 'Runs of maths'],
    ['/agents/maths?bins=many', 'Bins', 'many', '5', 'maths'],
    ['/agents/maths/runs/secon', 'Search runs', 'secon', 'second', 'Runs of maths'],
    ['/agents/maths/no/such/page', 'Search runs', '', 'second', 'Runs of maths'],
  ])('%s gives a form in which to mend it', async (path, label, wrong, right, title) => {
    const page = await open(path);
    expect(await textOf(page)).toMatch(/^Error 40[04]/i);
    const field = page.getByLabel(label, { exact: true });
    expect(await field.inputValue()).toBe(wrong);
    await field.fill(right);
    await follow(page, 'button', 'Apply');
    expect(await textOf(page, 'h1')).toBe(title);
  });

  test.each(['/nowhere', '/agents/nobody', '/agents/nobody/queue', '/agents/%E0%A4/x'])(
    '%s is no dead end, though a program still gets JSON',
    async (path) => {
      const page = await open(path);
      await follow(page, 'link', 'All agents');
      expect(await textOf(page, 'h1')).toBe('Agents');
      expect((await service.send('GET', '/nowhere')).json.status).toBe(404);
    },
  );

  test('/sign-in shows its form', async () => {
    expect(await (await open('/sign-in')).getByLabel('API key').count()).toBe(1);
  });

  test.each([390, 1_280])('at %i pixels no field overlaps another or leaves its place', async (width) => {
    const page = await open('/', { viewport: { width, height: 800 } });
    const dates = 'from=2026-01-01&to=2026-12-31';
    for (const path of [
      `?${dates}`,
      `/runs?${dates}`,
      '/runs?from=x',
      '/runs/second',
      '/runs/second?queue=audit',
    ]) {
      await page.goto(`/agents/maths${path}`);
      const faults = await page.evaluate(() => {
        for (const details of document.querySelectorAll('details')) details.open = true;
        const fields = [...document.querySelectorAll('input, select, button')].filter((field) =>
          field.checkVisibility({ opacityProperty: true }),
        );
        const overlap = (a, b) =>
          a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
        const isAmiss = (field) => {
          const box = field.getBoundingClientRect();
          const strays = box.right > field.parentElement.getBoundingClientRect().right + 0.5;
          return (
            strays || fields.some((other) => other !== field && overlap(box, other.getBoundingClientRect()))
          );
        };
        return {
          amiss: fields.filter(isAmiss).map(({ outerHTML }) => outerHTML),
          width: document.documentElement.scrollWidth,
        };
      });
      expect(faults, path).toEqual({ amiss: [], width });
    }
  });
});
