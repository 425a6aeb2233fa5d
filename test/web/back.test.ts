// The Back button in the queue, with pages restored from the browser's cache and with pages loaded anew.

import { describe, expect, test } from 'vitest';
import { times } from '../report/fixtures.js';
import { needing } from '../support/needs.js';
import { agentPath, useService } from '../support/service.js';
import { useBrowser } from './browser.js';

needing('chromium', describe)('Back', () => {
  const service = useService();

  describe.each([true, false])('with the back/forward cache %s', (backForwardCache) => {
    const open = useBrowser(service, { backForwardCache });
    let agents = 0;

    /** Playwright loses track of a page that comes back from the cache, so this drives the page through DevTools. */
    async function startQueue() {
      const agent = `${backForwardCache}-${agents++}`;
      await service.post(
        `/v1/runs?agent=${agent}`,
        times(4, (index) => ({ id: `r${index}` })),
      );
      const page = await open(`/agents/${agent}/queue`);
      const devtools = await page.context().newCDPSession(page);
      const evaluate = async (expression) =>
        (await devtools.send('Runtime.evaluate', { expression, returnByValue: true })).result.value;
      /** Acts, and waits for another page. Gives whether that one was kept from an earlier visit. */
      async function leaveBy(action) {
        await evaluate(`window.visited = window.leaving = true;
          addEventListener('pagehide', () => { window.leaving = false; });
          ${action}`);
        const hasArrived = "!window.leaving && document.readyState === 'complete'";
        await expect.poll(() => evaluate(hasArrived).catch(() => false), { timeout: 60_000 }).toBe(true);
        return evaluate('window.visited === true');
      }
      return {
        shown: () => evaluate("document.querySelector('h1').textContent"),
        text: () => evaluate('document.body.innerText'),
        press: (words) =>
          leaveBy(
            `[...document.querySelectorAll('button')].find((button) => button.textContent.startsWith('${words}')).click()`,
          ),
        back: async () => expect(await leaveBy('history.back()'), 'from the cache').toBe(backForwardCache),
        verdicts: async (id) =>
          (await service.get(agentPath(agent, `runs/${id}`))).labels.map(({ correct }) => correct),
      };
    }

    test("and then Undo never erases the previous run's label", async () => {
      const queue = await startQueue();
      const first = await queue.shown();
      await queue.press('Correct');
      const second = await queue.shown();
      await queue.press('Wrong');
      await queue.back();
      await queue.press('Undo');
      if (backForwardCache) {
        expect(await queue.text()).toMatch(new RegExp(`Nothing was undone.*Undo “wrong” for ${second}`, 's'));
        await queue.press('Undo');
      }
      expect([await queue.verdicts(first), await queue.verdicts(second)]).toEqual([[true], []]);
    });

    test.each(['Correct', 'Wrong'])('and then "%s" leaves one label, which Undo removes', async (again) => {
      const queue = await startQueue();
      const first = await queue.shown();
      await queue.press('Correct');
      await queue.back();
      await queue.press(again);
      expect(await queue.verdicts(first)).toEqual([again === 'Correct']);
      await queue.press('Undo');
      expect([await queue.shown(), await queue.verdicts(first)]).toEqual([first, []]);
    });

    test('to the page of an Undo shows its run, and sends no form again', async () => {
      const queue = await startQueue();
      const first = await queue.shown();
      for (const button of ['Correct', 'Undo', 'Wrong']) await queue.press(button);
      await queue.back();
      expect([await queue.shown(), await queue.verdicts(first)]).toEqual([first, [false]]);
    });
  });
});
