// Labelling where keys are in use, in a browser.

import { beforeAll, describe, expect, test } from 'vitest';
import { times } from '../report/fixtures.js';
import { needing } from '../support/needs.js';
import { agentPath, apiOf, createKey, useService } from '../support/service.js';
import { follow, signIn, textOf, useBrowser } from './browser.js';

needing('chromium', describe)('reviewers with keys', () => {
  const service = useService();
  const open = useBrowser(service);
  const keys = { ada: '', grace: '', reader: '' };
  let api: ReturnType<typeof apiOf>;

  beforeAll(async () => {
    api = apiOf(service.url, await createKey(service, '--name', 'ci'));
    keys.ada = await createKey(service, '--scope', 'read,ingest', '--name', 'ada');
    keys.grace = await createKey(service, '--scope', 'read,ingest', '--name', 'grace');
    keys.reader = await createKey(service, '--scope', 'read');
  });

  async function openAs(who: keyof typeof keys, path: string) {
    const page = await open(path);
    await signIn(page, keys[who]);
    return page;
  }

  test('the second is told of a disagreement, and the run says whose label counts', async () => {
    await api.post('/v1/runs', { agent: 'two', id: 'r' });
    // The one who is asked first answers last.
    const grace = await openAs('grace', '/agents/two/queue');
    const ada = await openAs('ada', '/agents/two/queue');
    await ada.getByLabel('Note').fill('the file is right');
    await follow(ada, 'button', 'Correct');
    expect(await textOf(ada)).not.toContain('disagreement');
    await follow(grace, 'button', 'Wrong');
    expect(await grace.getByRole('status').innerText()).toMatch(
      /disagreement.*ada said “correct”: the file is right.*Yours counts/s,
    );

    await api.post('/v1/labels', { agent: 'two', run: 'r', source: 'test', correct: true });
    await follow(grace, 'link', 'r');
    expect(await grace.locator('.labels li').allInnerTexts()).toEqual([
      expect.stringMatching(/correct\s+By a test \(ci\)/),
      expect.stringMatching(/wrong\s+This one counts\s+By grace/),
      expect.stringMatching(/correct\s+By ada/),
    ]);
  });

  test("nobody can undo another's verdict", async () => {
    await api.post('/v1/runs', { agent: 'own', id: 'r' });
    await follow(await openAs('ada', '/agents/own/runs/r'), 'button', 'Correct');
    const afterUndoBy = async (who) => {
      const { status } = await apiOf(service.url, keys[who]).send('POST', '/agents/own/runs/r/undo');
      return [status, (await api.get(agentPath('own', 'runs/r'))).correct];
    };
    expect(await afterUndoBy('grace')).toEqual([303, true]);
    expect([await afterUndoBy('ada'), await afterUndoBy('ada')]).toEqual([
      [303, null],
      [303, null],
    ]);
  });

  test('two unnamed keys are two people, and the page says who is signed in', async () => {
    await api.post('/v1/runs', { agent: 'unnamed', id: 'r' });
    const names = [];
    for (const verdict of ['Correct', 'Could not tell']) {
      const key = await createKey(service, '--scope', 'read,ingest');
      const page = await open('/agents/unnamed/runs/r');
      await signIn(page, key);
      expect(await textOf(page)).not.toContain('Undo');
      names.push(/Signed in as (key \w+)/.exec(await textOf(page, 'header'))[1]);
      await follow(page, 'button', verdict);
    }
    const { correct, labels } = await api.get(agentPath('unnamed', 'runs/r'));
    expect([correct, labels.map(({ by }) => by), new Set(names).size]).toEqual([true, names, 2]);
  });

  test('an export keeps who gave each label, whoever imports it', async () => {
    await api.post('/v1/runs', { agent: 'moved', id: 'r', correct: true });
    await apiOf(service.url, keys.ada).post('/v1/labels', { agent: 'moved', run: 'r', correct: false });
    const { text } = await api.send('GET', agentPath('moved', 'export'));
    await api.post('/v1/runs', text.replace('"moved"', '"copy"'));
    expect((await api.get(agentPath('copy', 'runs/r'))).labels.map(({ by }) => by)).toEqual([
      undefined,
      'ada',
    ]);
  });

  test('a key that can only read is offered nothing that it cannot do', async () => {
    await api.post('/v1/runs?agent=read', [
      { id: 'r', confidence: 0.5 },
      ...times(99, (index) => ({ confidence: index / 100, correct: index > 30 })),
    ]);
    await api.post('/v1/runs', { agent: 'read', labels: [{ source: 'judge', correct: true }] });
    await api.post(agentPath('read', 'fit'));
    const page = await openAs('reader', '/');
    for (const path of ['', '/runs', '/runs/r?queue=waiting', '/queue']) {
      await page.goto(`/agents/read${path}`);
      const actions = 'main form[method=post], [href$=queue], [href$=audit], [href="#settings"]';
      expect(await page.locator(actions).count(), path).toBe(0);
    }
    expect(await textOf(page)).toMatch(/This key can only read/);
  });

  test('a verdict that finds its sign-in ended says so, and signing in leads back to it', async () => {
    await api.post('/v1/runs', { agent: 'late', id: 'a/b', confidence: 0.93 });
    const note = `"長い" & <careful> ${'考'.repeat(470)}`;
    const page = await openAs('ada', '/agents/late/queue');
    await page.getByLabel('Note').fill(note);
    await page.context().clearCookies();
    await follow(page, 'button', 'Wrong');
    expect(await textOf(page)).toContain('was not saved');
    for (const key of ['mistyped', keys.ada]) await signIn(page, key);
    expect(await textOf(page)).toMatch(/was not saved.*1 run waiting.*a\/b/s);
    expect(await page.content()).not.toContain(keys.ada);
    expect(await page.getByLabel('Note').inputValue()).toBe(note);
    await follow(page, 'button', 'Wrong');
    expect((await api.get(agentPath('late', 'runs/a%2Fb'))).labels).toMatchObject([{ note, by: 'ada' }]);
  });

  test('an undo that finds its sign-in ended is offered again', async () => {
    await api.post('/v1/runs', { agent: 'again', id: 'r' });
    const page = await openAs('ada', '/agents/again/queue');
    await follow(page, 'button', 'Wrong');
    await page.context().clearCookies();
    await follow(page, 'button', /^Undo/);
    expect(await textOf(page)).toContain('was not undone');
    await signIn(page, keys.ada);
    await follow(page, 'button', /^Undo/);
    expect((await api.get(agentPath('again', 'runs/r'))).labels).toEqual([]);
  });
});
