// The report page, in real Chromium.

import { beforeAll, describe, expect, test } from 'vitest';
import { scoredRuns } from '../report/analysis.js';
import { seeded, shopRuns, times } from '../report/fixtures.js';
import { needing } from '../support/needs.js';
import { withIds } from '../support/runs.js';
import { agentPath, createKey, eventually, useService } from '../support/service.js';
import { follow, signIn, useBrowser } from './browser.js';

const ODD_INTENT = '<b>refund & "more"';

needing('chromium', describe)('the report page', () => {
  const service = useService();
  const open = useBrowser(service);
  const lead = (page) => page.getByRole('region', { name: 'What do the gates buy?' }).innerText();

  beforeAll(async () => {
    const random = seeded(1);
    const sureAndWrong = { confidence: 0.99, correct: false, version: 'v10', at: '2026-03-02' };
    const runs = withIds([
      ...scoredRuns(random, 200, { version: 'v9', intent: ODD_INTENT, at: '2026-03-01' }),
      ...scoredRuns(random, 500, { version: 'v10', intent: 'faq', at: '2026-03-02' }),
      { ...sureAndWrong, id: 'a-test', environment: 'test' },
      { ...sureAndWrong, id: 'was-stopped', outcome: 'stopped' },
    ]);
    await service.post('/v1/runs?agent=shop', runs);
    await service.post(agentPath('shop', 'fit'));
  });

  test('leads with the gate that assessments follow, and names its release', async () => {
    const { served } = await service.get(agentPath('shop', 'report'));
    const [{ decidedBy }] = await service.post('/v1/assess', [{ agent: 'shop', confidence: 0.5 }]);
    const page = await open('/agents/shop');
    const threeDigits = Number(served.recovery.toFixed(9).slice(0, 5));
    expect(await lead(page)).toContain(`Recover when ${decidedBy} is below ${threeDigits}`);
    expect(await page.locator('#gates').innerText()).toMatch(/release "v10".*other releases/s);
    expect(await page.locator('[aria-label^="Wrong runs caught"] [aria-label=served]').count()).toBe(1);
  });

  test('has the counts that the list of agents gives, and links to runs that it counts', async () => {
    const page = await open('/');
    expect((await page.locator('tbody td').allInnerTexts()).slice(1, 3)).toEqual(['701', '700']);
    await follow(page, 'link', 'shop');
    expect(await page.locator('main').innerText()).toContain('700 labelled of 701 runs');
    for (const name of ['Runs', 'High score, but wrong']) await follow(page, 'link', name);
    expect(await page.locator('tbody tr').count()).toBeGreaterThan(10);
    expect(await page.locator('main').innerText()).not.toMatch(/a-test|was-stopped/);
  });

  test('offers releases and intents in lists, and keeps the choice through tabs and Back', async () => {
    const page = await open('/agents/shop');
    await page.getByText('Filters').click();
    expect(await page.locator('#version option').allInnerTexts()).toEqual(['any', 'v9', 'v10']);
    await page.locator('#intent').selectOption(ODD_INTENT);
    await follow(page, 'button', 'Apply');
    expect(await page.locator('main').innerText()).toContain('200 runs');
    expect(await page.locator('#intent option').allTextContents()).toContain('faq');

    await follow(page, 'link', 'Runs');
    expect(await page.locator('#intent').inputValue()).toBe(ODD_INTENT);
    expect(await page.locator('#version option').count()).toBe(3);
    await follow(page, 'link', 'Report');
    expect(await page.locator('main').innerText()).toContain('200 runs');

    for (const picked of [ODD_INTENT, ODD_INTENT, '']) {
      await page.goBack();
      await expect.poll(() => page.locator('#intent').inputValue()).toBe(picked);
    }
  });

  test('leads from a pattern to its runs, and from the releases to their comparison', async () => {
    await service.post('/v1/runs?agent=till', withIds(shopRuns(400)));
    const [{ description, runs }] = (await service.get(agentPath('till', 'report'))).patterns;
    const page = await open('/agents/till');
    expect(await page.locator('.items li').first().innerText()).toContain(description);
    await follow(page, 'link', `${runs} runs`);
    expect(await page.locator('main').innerText()).toMatch(new RegExp(`${runs} runs`));

    await page.goto('/agents/shop');
    await follow(page, 'link', 'Compare two releases');
    const { verdict } = await service.get(agentPath('shop', 'compare?base=v9&candidate=v10'));
    expect(await page.getByRole('status').innerText()).toMatch(new RegExp(`${verdict}.*"v10".*"v9"`, 's'));
  });

  test('offers the filters again where they leave out a release to compare', async () => {
    const page = await open('/agents/shop/compare?base=v9&candidate=v10&intent=faq');
    expect(await page.getByRole('alert').innerText()).toMatch(/"v9" within the filters: widen them/);
    await page.getByLabel('Intent').clear();
    await follow(page, 'button', 'Apply');
    expect(await page.getByRole('status').innerText()).toContain('none of them are labelled in both');
  });

  test('says when an alert began, leads to the runs since, and is not red for a period that is over', async () => {
    const timeOf = (index) => new Date(Date.UTC(2026, 2, 1) + index * 600_000).toISOString();
    const runs = times(400, (index) => ({
      id: `r${index}`,
      at: timeOf(index),
      events: [{ tool: 'pay', output: index >= 350 || index % 70 === 0 ? 'Error: refused' : 'paid' }],
    }));
    await service.post('/v1/runs?agent=outage', runs);
    await eventually(async () => (await service.get(agentPath('outage', 'report'))).alerts.length > 0);
    const page = await open('/agents/outage');
    const first = () => page.locator('.items li').first().innerText();
    expect(await first()).toMatch(/alert.*of 5\d runs since 2026-03-03 10:\d0 UTC/);
    await follow(page, 'link', 'See them');
    expect(await page.getByRole('status').innerText()).toContain('50 runs match');
    await page.goto(`/agents/outage?to=${timeOf(390)}`);
    expect(await first()).toMatch(/^! change pay fails/);
  });

  test('keeps a refused setting in its form, and saves a mended one', async () => {
    const page = await open('/agents/shop?version=v10');
    await page.getByRole('link', { name: 'Set a cost' }).click();
    await page.getByLabel('A wrong answer costs').fill('20');
    await page.getByLabel('Most false stops').fill('2%');
    await follow(page, 'button', 'Save and refit');
    expect(await page.getByRole('alert').innerText()).toMatch(/“Most false stops”.*such as 0\.05/);
    expect(await page.locator('[aria-invalid=true]').getAttribute('name')).toBe('maxFalseStop');
    expect((await service.get(agentPath('shop', 'settings'))).wrongAnswerCost).toBeNull();

    await page.getByLabel('Most false stops').fill('.02');
    await follow(page, 'button', 'Save and refit');
    expect(new URL(page.url()).searchParams.get('version')).toBe('v10');
    expect(await page.getByRole('status').innerText()).toBe('The settings are saved.');
    expect(await lead(page)).toMatch(/estimated.*wrong runs.*correct ones.*should cost [\d.]+ calls/s);
    expect(await service.get(agentPath('shop', 'settings'))).toMatchObject({
      wrongAnswerCost: 20,
      maxFalseStop: 0.02,
    });

    await page.getByLabel('A wrong answer costs').clear();
    await page.getByLabel('Handing over costs').fill('5');
    await follow(page, 'button', 'Save and refit');
    expect(await page.getByRole('status').innerText()).toContain('the gates ignore “Handing over costs”');
    expect(await lead(page)).toContain('certified');
  });

  test('saves only the settings that were changed in the form', async () => {
    const page = await open('/agents/shop');
    const others = { recoveryCost: 7, gatesByIntent: true };
    await service.patch(agentPath('shop', 'settings'), others);
    await page.getByLabel('Most false stops').fill('0.03');
    await follow(page, 'button', 'Save and refit');
    expect(await service.get(agentPath('shop', 'settings'))).toMatchObject({ ...others, maxFalseStop: 0.03 });
  });

  test('offers the settings to an admin alone', async () => {
    const formsFor = async (scope) => {
      const key = await createKey(service, '--scope', scope);
      const page = await open('/agents/shop');
      await signIn(page, key);
      return page.getByText('Save and refit').count();
    };
    expect([await formsFor('read'), await formsFor('admin')]).toEqual([0, 1]);
  });
});
