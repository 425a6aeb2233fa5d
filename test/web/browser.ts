// Real Chromium, for the tests of the pages as people meet them.

import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { CHROMIUM } from '../support/machine.js';

const UNUSED_FEATURES = [
  // Each window would load these pages of the address bar, which takes a third of a test's time.
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  // This list replaces Playwright's own, of which these bear on our pages or would use the network.
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable',
  'HttpsUpgrades',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PaintHolding',
];

/**
 * One browser for all the tests of a `describe`. It gives a function that opens a tab on the site. A tab
 * fails its test if a page breaks its security policy or asks for anything outside the site.
 */
export function useBrowser(site: { url: string }, { backForwardCache = false } = {}) {
  let browser: Browser;
  beforeAll(async () => {
    // Playwright turns that cache off, though people have it on. Chromium keeps a `no-store` page in it only with this feature.
    const cache =
      '--enable-features=CacheControlNoStoreEnterBackForwardCache:level/restore-unless-cookie-change';
    browser = await chromium.launch({
      executablePath: CHROMIUM,
      args: [`--disable-features=${UNUSED_FEATURES.join()}`, ...(backForwardCache ? [cache] : [])],
      ignoreDefaultArgs: backForwardCache ? ['--disable-back-forward-cache'] : [],
    });
  });
  afterAll(() => browser?.close());

  return async function open(path: string, options: BrowserContextOptions = {}): Promise<Page> {
    const page = await browser.newPage({ baseURL: site.url, ...options });
    // As with a test's own timeout, this one means a hang, and not a slow machine.
    page.setDefaultTimeout(120_000);
    const trouble: string[] = [];
    page.on(
      'console',
      (message) => /Content Security Policy/.test(message.text()) && trouble.push(message.text()),
    );
    page.on('request', (request) => {
      const url = request.url();
      if (!url.startsWith(site.url) && url !== path) trouble.push(url);
    });
    onTestFinished(async () => {
      await page.close();
      expect(trouble).toEqual([]);
    });
    await page.goto(path);
    return page;
  };
}

export async function follow(page: Page, role: 'link' | 'button', name: string | RegExp): Promise<void> {
  await Promise.all([page.waitForEvent('load'), page.getByRole(role, { name, exact: true }).click()]);
}

export async function signIn(page: Page, key: string): Promise<void> {
  await page.getByLabel('API key').fill(key);
  await follow(page, 'button', 'Sign in');
}

export function textOf(page: Page, selector = 'main'): Promise<string> {
  return page.locator(selector).innerText();
}
