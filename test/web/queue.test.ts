// Labelling one random run after another, in a browser.

import { describe, expect, test } from 'vitest';
import { times } from '../report/fixtures.js';
import { needing } from '../support/needs.js';
import { agentPath, useService } from '../support/service.js';
import { follow, textOf, useBrowser } from './browser.js';

needing('chromium', describe)('the queue', () => {
  const service = useService();
  const open = useBrowser(service);
  const post = (agent, runs) => service.post(`/v1/runs?agent=${agent}`, runs);
  const runOf = (agent, id) => service.get(agentPath(agent, `runs/${id}`));
  const waiting = (count) => times(count, (index) => ({ id: `w${index}`, goal: 'Find it' }));

  test('finds the 3 waiting runs among 1,000 that it skips, works by keyboard, and ends', async () => {
    const skipped = [
      { outcome: 'stopped' },
      { environment: 'test' },
      { labels: [{ source: 'human', correct: null }] },
      { correct: true },
    ];
    await post('few', [
      ...times(1_000, (index) => skipped[index % skipped.length]),
      { id: 'w0', goal: 'Say "stopped"' },
      { id: 'w1', outcome: 'stopped', control: true },
      { id: 'w2', labels: [{ source: 'self', correct: true }] },
    ]);
    const page = await open('/agents/few/queue');
    const seen = [];
    for (const left of ['3 runs', '2 runs', '1 run']) {
      expect(await textOf(page, '.progress')).toContain(`${left} waiting for a label.`);
      seen.push(await textOf(page, 'h1'));
      await page.getByLabel('Note').fill('read it');
      // Enter in the note gives no verdict, and the tabs pass "Correct".
      for (const key of ['Enter', 'Tab', 'Tab']) await page.keyboard.press(key);
      await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
    }
    expect(seen.toSorted()).toEqual(['w0', 'w1', 'w2']);
    expect(await textOf(page)).toMatch(/Saved “wrong”.*0 runs waiting.*This queue is finished/s);
    expect((await runOf('few', 'w1')).labels).toMatchObject([
      { correct: false, source: 'human', note: 'read it' },
    ]);
  });

  test('a shortcut picks a verdict and Enter gives it, so neither labels a second run when it is held', async () => {
    await post('held', waiting(4));
    const labelled = async () => (await service.get(agentPath('held', 'runs?labelled=true'))).runs;
    const page = await open('/agents/held/queue');
    const first = await textOf(page, 'h1');
    // Playwright's own Alt+W carries no text, which an access key needs.
    const devtools = await page.context().newCDPSession(page);
    const altW = { type: 'keyDown', modifiers: 1, key: 'w', text: 'w', unmodifiedText: 'w' } as const;
    for (const key of times(10, () => altW)) await devtools.send('Input.dispatchKeyEvent', key);
    expect(await labelled()).toEqual([]);
    await Promise.all([page.waitForEvent('load'), page.keyboard.down('Enter')]);
    const second = await textOf(page, 'h1');
    for (const key of times(10, () => 'Enter')) await page.keyboard.down(key);
    expect([await textOf(page, 'h1'), await labelled()]).toMatchObject([
      second,
      [{ id: first, correct: false }],
    ]);
  });

  test('Undo fits a phone, whatever the length of the id', async () => {
    await post(
      'phone',
      times(2, (index) => ({ id: `${index}${'W'.repeat(150)}` })),
    );
    const page = await open('/agents/phone/queue', { viewport: { width: 320, height: 600 } });
    await follow(page, 'button', 'Could not tell');
    const { x, width } = await page.getByRole('button', { name: /^Undo/ }).boundingBox();
    expect([x + width < 320, await page.evaluate('document.documentElement.scrollWidth')]).toEqual([
      true,
      320,
    ]);
  });

  test('shows nothing that could sway a verdict until it is given', async () => {
    const call = { tool: 'grep', output: 'a.ts', confidence: 0.77, signals: { verifier: 9 }, recovery: true };
    await post('blind', [
      { id: 'before', task: 't', attempt: 1, correct: false },
      {
        ...{ id: 'r', task: 't', attempt: 2, goal: 'Find it', result: 'In a.ts', confidence: 0.93 },
        ...{ outcome: 'success', signals: { logprob: -1 }, metadata: { reward: 1 }, requires: ['test'] },
        events: times(201, () => call),
        labels: [{ source: 'self', correct: true }],
      },
    ]);
    const tells = [
      /0\.93/,
      /0\.77/,
      /evidence/,
      /Under policy/i,
      /unverified/,
      /recovery/,
      /success/,
      /Attempt 1/,
    ];
    tells.push(/verifier/, /logprob/, /reward/, /agent itself/, /Score \d/);
    const page = await open('/agents/blind/queue');
    const told = async () => {
      const text = await textOf(page);
      return tells.filter((tell) => tell.test(text));
    };
    expect(await textOf(page)).toMatch(/Find it.*In a\.ts.*grep/s);
    expect(await told()).toEqual([]);
    await page.getByLabel(/Note/).fill('so far so good');
    await follow(page, 'button', 'Later calls');
    expect(await page.getByLabel(/Note/).inputValue()).toBe('so far so good');
    expect(await told()).toEqual([]);
    await follow(page, 'button', 'Correct');
    await follow(page, 'link', 'r');
    expect(await told()).toEqual(tells);
  });

  test('stores one label for a double click, whose second half labels no other run', async () => {
    await post('double', waiting(4));
    const page = await open('/agents/double/queue');
    // From the second run on, the buttons stay in one place.
    await follow(page, 'button', 'Wrong');
    const button = page.getByRole('button', { name: 'Correct', exact: true });
    await button.hover();
    const before = await button.boundingBox();
    // Time stands still on the next page, so that a slow machine too clicks within a double click's span.
    const devtools = await page.context().newCDPSession(page);
    await devtools.send('Animation.enable');
    await devtools.send('Animation.setPlaybackRate', { playbackRate: 0 });
    const clickInPlace = () => page.mouse.click(before.x + 10, before.y + 10);
    await Promise.all([page.waitForEvent('load'), clickInPlace()]);
    expect(await button.boundingBox()).toEqual(before);
    await clickInPlace();

    await devtools.send('Animation.setPlaybackRate', { playbackRate: 1 });
    await button.hover();
    expect((await service.get(agentPath('double', 'runs?labelled=true'))).runs).toHaveLength(2);
  });

  test('stores one label for a form that is sent many times, at once or in turn', async () => {
    await post('resent', { id: 'r', labels: [{ source: 'human', correct: false }] });
    const form = 'correct=true';
    const send = async () =>
      (await service.send('POST', '/agents/resent/runs/r/label', form)).headers.get('location');
    const locations = [...(await Promise.all(times(5, send))), await send()];
    expect(new Set(locations).size).toBe(1);
    expect((await runOf('resent', 'r')).labels).toMatchObject([{ correct: false }, { correct: true }]);
  });

  test('confirms a verdict on the next page, and undoes it there', async () => {
    await post('undo', waiting(2));
    const counted = async () => (await service.get(agentPath('undo', 'report'))).labelled;
    const page = await open('/agents/undo/queue');
    const first = await textOf(page, 'h1');
    await page.getByLabel('Note').fill('too hasty & <wrong>');
    await follow(page, 'button', 'Correct');
    expect(await textOf(page, 'h1')).not.toBe(first);
    expect(await page.getByRole('status').innerText()).toContain(`Saved “correct” for ${first}.`);
    expect(await counted()).toBe(1);

    await follow(page, 'button', /^Undo/);
    expect(await textOf(page)).toMatch(new RegExp(`undone.*2 runs waiting.*${first}`, 's'));
    expect(await page.getByLabel('Note').inputValue()).toBe('too hasty & <wrong>');
    expect(await runOf('undo', first)).toMatchObject({ correct: null, labels: [] });
    expect(await counted()).toBe(0);
  });

  test('undoing a verdict brings back the one that it overruled, and keeps labels that came since', async () => {
    // Notes so long that the labels are read in pieces.
    const note = 'n'.repeat(600_000);
    await post('overruled', { id: 'r', labels: [{ source: 'test', correct: true, note }] });
    const page = await open('/agents/overruled/runs/r');
    await follow(page, 'button', 'Wrong');
    await service.post('/v1/labels', { agent: 'overruled', run: 'r', source: 'judge', correct: false, note });
    await follow(page, 'button', /^Undo/);
    expect((await runOf('overruled', 'r')).labels.map(({ source }) => source)).toEqual(['test', 'judge']);
    expect((await service.get(agentPath('overruled', 'runs?correct=true'))).runs).toHaveLength(1);
  });

  test('remembers "could not tell"', async () => {
    await post('unsure', waiting(1));
    const page = await open('/agents/unsure/queue');
    await follow(page, 'button', 'Could not tell');
    await follow(page, 'link', 'Label');
    expect(await textOf(page)).toContain('This queue is finished');
  });

  test('"could not tell" neither disputes nor cancels the verdict of another person', async () => {
    await post('aside', { id: 'r', labels: [{ source: 'human', by: 'ada', correct: true }] });
    const page = await open('/agents/aside/runs/r');
    await follow(page, 'button', 'Could not tell');
    expect(await page.getByRole('status').innerText()).not.toContain('disagreement');
    expect((await runOf('aside', 'r')).correct).toBe(true);
    expect((await service.get(agentPath('aside', 'report'))).labelled).toBe(1);
    expect((await service.get(agentPath('aside', 'runs?correct=true'))).runs).toHaveLength(1);
  });

  test('a person can change a verdict, and change it back', async () => {
    await post('minds', { id: 'r' });
    const page = await open('/agents/minds/runs/r');
    const verdicts = [];
    for (const button of ['Correct', 'Wrong', 'Correct', 'Could not tell']) {
      await follow(page, 'button', button);
      verdicts.push((await runOf('minds', 'r')).correct);
    }
    expect(verdicts).toEqual([true, false, true, null]);
    expect((await runOf('minds', 'r')).labels).toHaveLength(1);
  });

  test('says how many labels bring the first certificate, and counts down', async () => {
    await post('first', waiting(3));
    const page = await open('/agents/first/queue');
    expect(await textOf(page, '.progress')).toMatch(/About 58 more labels.*29 more tasks/);
    await follow(page, 'button', 'Correct');
    // One less at once, and fewer still when the fit has seen that the agent is right.
    expect(await textOf(page, '.progress')).toMatch(/About (57|42) more labels/);
  });

  test('opens on the audit where that is the only work, blind to the judge, and counts down', async () => {
    const judge = { source: 'judge', correct: true, note: 'Looks fine' };
    await post('judged', [
      ...['j0', 'j1'].map((id) => ({ id, labels: [judge] })),
      ...times(27, () => ({ labels: [judge, { source: 'test', correct: true }] })),
      { labels: [judge, { source: 'human', correct: null }] },
      { labels: [judge], environment: 'test' },
    ]);
    await service.post(agentPath('judged', 'fit'));
    const page = await open('/agents/judged/queue');
    // 29 correct runs certify the default bound, and 27 of 27 leave a small doubt about the next two.
    expect(await textOf(page, '.progress')).toMatch(/27 done\. 2 runs left.*about 3 more audits/);
    expect(await textOf(page, 'h1')).toMatch(/^j[01]$/);
    expect(await page.content()).not.toMatch(/Looks fine|class="badge/);

    await follow(page, 'button', 'Correct');
    await follow(page, 'button', /^Undo/);
    expect(await textOf(page, '.progress')).toMatch(/27 done\. 2 runs left/);
    await follow(page, 'button', 'Correct');
    expect(await textOf(page, '.progress')).toMatch(/28 done\. 1 run left.*about 2 more audits/);
    expect(await textOf(page)).not.toContain('disagreement');
    await follow(page, 'button', 'Wrong');
    expect(await textOf(page)).toMatch(
      /the judge said “correct”: Looks fine.*Yours counts.*This queue is finished/s,
    );
  });

  test('says why a verdict was not saved, and keeps it for another try', async () => {
    await post('gone', waiting(2));
    const page = await open('/agents/gone/runs/w0');
    await page.getByLabel('Note').fill('a long thought');
    await service.send('DELETE', agentPath('gone', 'runs/w0'));
    await follow(page, 'button', 'Wrong');
    expect(await textOf(page)).toMatch(/was not saved.*has no run "w0"/s);
    await post('gone', waiting(1));
    await page.reload();
    await follow(page, 'button', 'Wrong');
    expect((await runOf('gone', 'w0')).labels).toMatchObject([{ correct: false, note: 'a long thought' }]);
  });
});
