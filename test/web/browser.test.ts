// The pages as people meet them: the built service, in real Chromium.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { variedRuns } from '../report/fixtures.js';
import { calibrant } from '../support/command.js';
import { scratchFolder } from '../support/databases.js';
import { needing } from '../support/needs.js';
import { agentPath, createKey, useService } from '../support/service.js';
import { follow, signIn, useBrowser } from './browser.js';

const AGENT = 'team/<b>bot #1 50%';
const AGENT_PAGE = `/agents/${encodeURIComponent(AGENT)}`;
const LONG_NAME = 'w'.repeat(150);

needing('chromium', describe)('in a browser', () => {
  const service = useService();
  const open = useBrowser(service);

  test('a service without data shows how to post some', async () => {
    const page = await open('/');
    expect(await page.locator('pre').first().innerText()).toContain(`curl ${service.url}/v1/runs`);
  });

  test('a spreadsheet becomes a reliability diagram with one command', async () => {
    const folder = scratchFolder();
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const file = join(folder, 'report.html');
    expect(await calibrant(['analyze', 'examples/answers.csv', '--html', file])).toMatchObject({ code: 0 });
    const page = await open(pathToFileURL(file).href);
    expect(await page.locator('h1').innerText()).toBe('answers.csv');
    const box = await page.getByRole('img', { name: 'Reliability diagram of reported' }).boundingBox();
    expect(box?.height).toBeGreaterThan(200);
  });

  describe('with runs', () => {
    beforeAll(async () => {
      const runs = variedRuns(200, LONG_NAME).map(({ probability: _, ...run }, i) => ({
        ...run,
        id: `a/${i}`,
      }));
      await service.post(`/v1/runs?agent=${encodeURIComponent(AGENT)}`, runs);
      await service.post(agentPath(AGENT, 'fit'));
    });

    test("three clicks lead from the home page to the reason for a call's score", async () => {
      const page = await open('/');
      for (const name of [AGENT, 'Runs', 'a/199']) await follow(page, 'link', name);
      const { assessment } = await service.get(agentPath(AGENT, 'runs/a%2F199'));
      expect(await page.locator('.calls > li').first().innerText()).toContain(assessment.calls[0].reason);
    });

    test('filters live in the URL', async () => {
      const page = await open(AGENT_PAGE);
      await page.getByText('Filters').click();
      await page.locator('#intent').selectOption('locate');
      await follow(page, 'button', 'Apply');
      expect(new URL(page.url()).searchParams.get('intent')).toBe('locate');
      expect(await page.locator('main').innerText()).toMatch(/Filtered: intent locate.*133 runs/s);
    });

    test('the runs that score high and are wrong go by the score that decides', async () => {
      const { served } = await service.get(agentPath(AGENT, 'report'));
      const page = await open(`${AGENT_PAGE}/runs`);
      await follow(page, 'link', 'High score, but wrong');
      const idsBy = async (score) =>
        (await service.get(agentPath(AGENT, `runs?correct=false&minScore=0.6&score=${score}`))).runs.map(
          ({ id }) => id,
        );
      expect(await idsBy(served.score)).not.toEqual(await idsBy('reported'));
      expect(await page.locator('tbody th a').allInnerTexts()).toEqual(await idsBy(served.score));
    });

    test.each(['light', 'dark'] as const)(
      'every page fits a phone, and its %s text is legible',
      async (colorScheme) => {
        const page = await open('/', { colorScheme, viewport: { width: 340, height: 700 } });
        for (const path of ['/', AGENT_PAGE, `${AGENT_PAGE}/runs`, `${AGENT_PAGE}/runs/a%2F3`]) {
          await page.goto(path);
          await page.evaluate(
            'for (const details of document.querySelectorAll("details")) details.open = true',
          );
          expect(await page.evaluate('document.documentElement.scrollWidth'), path).toBe(340);
        }
        const colour = async (name: string): Promise<string> =>
          page.evaluate(`getComputedStyle(document.body).getPropertyValue('--${name}')`);
        for (const ink of [
          'ink',
          'soft',
          'link',
          'good',
          'warn',
          'bad',
          'reported',
          'evidence',
          'probability',
        ]) {
          expect(contrast(await colour(ink), await colour('card')), ink).toBeGreaterThan(4.5);
        }
      },
    );
  });

  // Last, since from here on the service needs a key.
  test('a key signs in, leads on to the page that was asked for, and signs out', async () => {
    const key = await createKey(service, '--scope', 'read');
    const page = await open(AGENT_PAGE);
    await signIn(page, key);
    expect(await page.locator('h1').innerText()).toBe(AGENT);
    await follow(page, 'button', 'Sign out');
    expect(await page.locator('h1').innerText()).toBe('Sign in');
  });
});

/** WCAG's contrast ratio of two hex colours. */
function contrast(...colours: string[]): number {
  const luminances = colours.map((colour) => {
    const digits = colour.slice(1).match(colour.length === 4 ? /./g : /../g) ?? [];
    const [red = 0, green = 0, blue = 0] = digits.map((hex) => {
      const value = Number.parseInt(hex.padEnd(2, hex), 16) / 255;
      return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
    });
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  });
  return Math.max(...luminances) / Math.min(...luminances);
}
