import { describe, expect, it } from 'vitest';
import { assess } from '../../src/decision/assess.js';
import { defaultPolicy } from '../../src/decision/policy.js';
import { failureOf } from '../../src/scoring/run-state.js';
import { runOf } from '../report/fixtures.js';
import {
  edit,
  evidence,
  failed,
  finder,
  findings,
  passed,
  read,
  search,
  stateOf,
  times,
  WORK,
  withStatus,
} from './shorthand.js';

describe('attempts_exhausted', () => {
  const raised = finder('attempts_exhausted');
  const red = [...WORK, failed('test', 'wrong total')];

  it('escalates the answer alone when the last attempt ends on a failed check', () => {
    const finding = raised(red, { attempt: 3 });
    expect(finding).toMatchObject({ answer: 'escalate', data: { attempt: 3, maxAttempts: 3 } });
    expect(finding?.next).toBeUndefined();
  });

  it('takes a run without a number for the first attempt', () => {
    expect(raised(red, { maxAttempts: 1 })?.data.attempt).toBe(1);
  });

  it('spares an earlier attempt, one that passes, and a control run', () => {
    expect(raised(red, { attempt: 2 })).toBeUndefined();
    expect(raised([...red, passed('test')], { attempt: 3 })).toBeUndefined();
    expect(raised(red, { attempt: 3, control: true })).toBeUndefined();
  });
});

describe('check_failed', () => {
  const raised = finder('check_failed');
  const run = { requires: ['review' as const] };
  const red = failed('review', 'the total ignores tax', { args: 'first draft' });

  it('quotes the latest failure of a required check', () => {
    const finding = raised([...WORK, passed('review'), red], run);
    expect(finding).toMatchObject({
      answer: 'recover',
      data: { kind: 'review', failure: 'the total ignores tax' },
    });
    expect(finding?.message).toContain('the total ignores tax');
  });

  it('is cleared by a pass, and not by a crash', () => {
    expect(raised([...WORK, red, passed('review', { args: 'second draft' })], run)).toBeUndefined();
    expect(raised([...WORK, red, withStatus('error', passed('review'))], run)).toBeDefined();
  });

  it("is not cleared by another reviewer's pass on the same work", () => {
    expect(raised([...WORK, red, passed('review', { tool: 'style_review' })], run)).toBeDefined();
  });

  it('says nothing of a check that is not required', () => {
    expect(raised([...WORK, red])).toBeUndefined();
  });
});

describe('check_out_of_scope', () => {
  const raised = finder('check_out_of_scope');
  const failingOn = (target: string) => [edit('web/src/cart.ts'), failed('build', 'no', { target })];

  it.each(['server', 'server/src', 'we', 'C:\\repo\\android'])('informs of a failure on %s', (target) => {
    const finding = raised(failingOn(target));
    expect(finding?.data.target).toBe(target);
    expect(finding?.answer).toBeUndefined();
  });

  it.each(['.', 'web', './web/src/', 'web/**', '/repo/web', 'web\\src\\cart.ts'])(
    'knows that %s holds the edit',
    (target) => {
      expect(raised(failingOn(target))).toBeUndefined();
    },
  );

  it('needs an edit and a posted target', () => {
    expect(raised([failed('build', 'no', { target: 'server' })])).toBeUndefined();
    expect(raised([edit('web/a.ts'), failed('build', 'no', { args: 'release' })])).toBeUndefined();
  });
});

describe('conflicting_checks', () => {
  const raised = finder('conflicting_checks');
  const rejection = failed('review', 'misses the empty cart');

  it('shows both verdicts, in either order', () => {
    const data = { passed: 'test', failed: 'review', failure: 'misses the empty cart' };
    expect(raised([...WORK, passed('test'), rejection])).toMatchObject({ answer: 'recover', data });
    expect(raised([...WORK, rejection, passed('test')])).toMatchObject({ answer: 'recover', data });
  });

  it('also shows a review that passes what a test fails', () => {
    expect(raised([...WORK, failed('test', 'no'), passed('review')])?.data.failed).toBe('test');
  });

  it('finds no conflict between verdicts on different work, or where both now fail', () => {
    expect(raised([...WORK, passed('test'), edit('a.ts'), rejection])).toBeUndefined();
    expect(raised([...WORK, rejection, edit('a.ts'), passed('test')])).toBeUndefined();
    expect(raised([...WORK, passed('test'), failed('test', 'no'), rejection])).toBeUndefined();
  });
});

describe('crashed', () => {
  const events = [
    { tool: 'grep', args: 'Cache', hits: ['cache.ts'] },
    { tool: 'read_file', target: 'cache.ts' },
  ];

  const assessed = (outcome) =>
    assess(defaultPolicy('finder'), runOf({ goal: 'Where is Cache?', events, outcome }), { steps: true });

  it('keeps a run that did not finish from being accepted on its calls', () => {
    expect(assessed('success').answer).toBe('accept');
    expect(assessed('crashed')).toMatchObject({ answer: 'recover', decidedBy: 'crashed' });
  });

  it('is not known before the last step', () => {
    expect(assessed('crashed').steps.map(({ answer }) => answer)).toEqual(['accept', 'recover']);
  });
});

describe('edit_churn', () => {
  const raised = finder('edit_churn');
  const four = times(4, (index) => edit('src/cart.ts', `draft ${index}`));

  it('informs at the fifth edit of one target, in any spelling', () => {
    expect(raised(four)).toBeUndefined();
    const finding = raised([...four, edit('/repo/src/cart.ts')]);
    expect(finding?.data).toEqual({ target: 'src/cart.ts', count: 5 });
    expect(finding?.answer).toBeUndefined();
  });

  it('counts neither other files nor edits that did not happen', () => {
    expect(raised([...four, edit('src/cart.css'), withStatus('error', edit('src/cart.ts'))])).toBeUndefined();
  });
});

describe('looping', () => {
  const looping = finder('looping');
  const page = (number) => ({ tool: 'get_page', args: { number }, output: `text ${number}` });
  const rounds = (count, circle) => times(count, circle).flat();

  it.each([
    [1, 10],
    [2, 5],
    [3, 4],
    [12, 4],
  ])('a circle of %i calls escalates in round %i', (length, count) => {
    const calls = rounds(count, () => times(length, page));
    expect(looping(calls.slice(0, -1))).toBeUndefined();
    expect(looping(calls)).toMatchObject({
      next: 'escalate',
      data: { tools: ['get_page'], count: calls.length },
    });
  });

  it('ends with the first call that is new', () => {
    expect(looping([...times(20, () => page(1)), page(2)])).toBeUndefined();
  });

  it('sees an edit that is made and undone, through times and call ids', () => {
    const circle = (round) => [
      { tool: 'edit_file', args: { path: 'a.py', old: 'x', new: 'y' }, output: { call_id: `c${round}` } },
      { tool: 'edit_file', args: { path: 'a.py', old: 'y', new: 'x' } },
      { tool: 'pytest', output: `Running\n3 passed in 0.${round}s` },
    ];
    expect(looping(rounds(4, circle))).toBeDefined();
  });

  it.each([
    ['polling', () => [{ tool: 'get_job', args: { id: 7 }, output: { state: 'queued' } }]],
    ['sleeping', () => [{ tool: 'bash', args: 'sleep 5; tail out.txt', output: 'step 3' }]],
    ['paging by argument', (round) => [page(round)]],
    ['paging by cursor', (round) => [{ tool: 'get_rows', args: 'orders', output: `row ${round}` }]],
    ['scrolling', () => [{ tool: 'scroll_down', args: { pixels: 500 }, output: 'ok' }]],
    ['edits whose content is not shown', () => [{ tool: 'write_file', target: 'a.py' }]],
    ['calls that show nothing', () => [{ tool: 'step' }]],
  ])('%s is no loop', (_, circle) => {
    expect(looping(rounds(30, circle))).toBeUndefined();
  });
});

describe('no_evidence', () => {
  const raised = finder('no_evidence');

  it('asks an empty run to recover', () => {
    expect(raised([])?.answer).toBe('recover');
  });

  it('is cleared by an event, or by any confidence', () => {
    expect(raised([{ tool: 'ls' }])).toBeUndefined();
    expect(raised([], { confidence: 0 })).toBeUndefined();
  });
});

describe('no_progress', () => {
  const raised = finder('no_progress');
  const attempt = (draft: string, complaint: string) => [
    edit('tree.py', draft),
    failed('review', complaint, { args: `print ${draft}` }),
  ];
  const run = { previousFailure: failureOf(stateOf(attempt('one', 'wanted "   *" (in 2s)'))) ?? undefined };

  it('escalates the answer alone, and quotes the failure with its whitespace', () => {
    const finding = raised(attempt('two', 'wanted "   *" (in 5s)'), run);
    expect(finding).toMatchObject({ answer: 'escalate', data: { failure: 'wanted "   *" (in 5s)' } });
    expect(finding?.next).toBeUndefined();
  });

  it('knows a long failure by its fingerprint, also from a stored key that ends in half a word', () => {
    const long = `${'. '.repeat(140)}${'word'.repeat(20)} is wrong`;
    const key = failureOf(stateOf(attempt('one', long)));
    expect(key).toMatch(/\. … #\w+$/);
    for (const previousFailure of [key, key.replace('…', 'wordwo…')]) {
      expect(raised(attempt('two', long), { previousFailure })).toBeDefined();
      expect(raised(attempt('two', `${long} again`), { previousFailure })).toBeUndefined();
    }
  });

  it('takes another failure, or a pass, for progress', () => {
    expect(raised(attempt('two', 'no final newline'), run)).toBeUndefined();
    expect(raised([...attempt('two', 'wanted "   *" (in 5s)'), passed('review')], run)).toBeUndefined();
  });
});

describe('preexisting_failure', () => {
  const raised = finder('preexisting_failure');
  const baseline = failed('build', 'no SDK found (took 3s)', { baseline: true });
  const again = [baseline, ...WORK, failed('build', 'no SDK found (took 11s)')];

  it('informs, and does not lower the score', () => {
    expect(findings(again).map(({ code, answer }) => [code, answer])).toEqual([
      ['preexisting_failure', undefined],
    ]);
    expect(evidence(again)).toBe(evidence(WORK));
  });

  it('escalates the answer alone when the check is required, and advises no recovery', () => {
    const all = findings(again, { requires: ['build'], attempt: 3 });
    expect(all.map(({ code, answer, next }) => [code, answer, next])).toEqual([
      ['preexisting_failure', 'escalate', undefined],
    ]);
  });

  it('comes after the findings that decide while it only informs', () => {
    expect(findings(again, { scope: ['cart'] }).map(({ code }) => code)).toEqual([
      'scope_uncovered',
      'preexisting_failure',
    ]);
  });

  it("takes the place of the run's own failure once that is mended", () => {
    const mended = [
      baseline,
      ...WORK,
      failed('build', 'syntax error'),
      failed('build', 'no SDK found (took 4s)'),
    ];
    expect(evidence(mended)).toBe(evidence(WORK));
  });

  it('is not raised by the baseline alone, by another failure, or after a pass', () => {
    expect(raised([baseline, ...WORK])).toBeUndefined();
    expect(raised([baseline, ...WORK, failed('build', 'syntax error')])).toBeUndefined();
    expect(raised([...again, passed('build')])).toBeUndefined();
  });
});

describe('repeated_calls', () => {
  const raised = finder('repeated_calls');
  const look = read('src/cart.ts', { output: 'text' });

  it('counts repeats and decides nothing', () => {
    const finding = raised([look, look, edit('src/other.ts'), look]);
    expect(finding?.data).toEqual({ count: 2 });
    expect(finding?.answer).toBeUndefined();
  });

  it('sees through key order, changing times and the same edit made twice', () => {
    expect(
      raised([
        { tool: 'ls', args: { a: 1, b: [2] } },
        { tool: 'ls', args: { b: [2], a: 1 } },
      ]),
    ).toBeDefined();
    expect(raised([failed('test', 'red in 2s'), failed('test', 'red in 3s')])).toBeDefined();
    expect(raised([edit('a.ts'), edit('a.ts')])).toBeDefined();
  });

  it.each([
    ['another result', [look, { ...look, output: 'other text' }]],
    [
      'other arguments',
      [
        { tool: 'ls', args: { a: 1, b: 2 } },
        { tool: 'ls', args: { a: 2, b: 1 } },
      ],
    ],
    ['an edit of its target between', [look, edit('.\\src\\cart.ts'), look]],
    ['an edit that undoes another', [edit('a.ts', 'x'), edit('a.ts', 'y'), edit('a.ts', 'x')]],
    ['a check after any edit', [passed('test'), edit('README.md'), passed('test')]],
    ['neither arguments nor target', [{ tool: 'step' }, { tool: 'step' }]],
  ])('finds no repeat with %s', (_, events) => {
    expect(raised(events)).toBeUndefined();
  });
});

describe('scope_uncovered', () => {
  const raised = finder('scope_uncovered');
  const run = { scope: ['cart', 'Résumé'] };
  const covering = (...covers: string[]) => ({ ...edit('src/views.ts'), covers });

  it('shows before the first event, and however many builds pass', () => {
    expect(raised([], run)).toMatchObject({ answer: 'recover', data: { missing: ['cart', 'Résumé'] } });
    expect(raised([covering('cart'), passed('build')], run)?.data.missing).toEqual(['Résumé']);
  });

  it('is cleared in any case or Unicode form', () => {
    expect(raised([covering('Cart', 're\u0301sume\u0301')], run)).toBeUndefined();
  });

  it('is not cleared by a call that failed', () => {
    expect(raised([withStatus('error', covering('cart', 'Résumé'))], run)?.data.missing).toHaveLength(2);
  });

  it('keeps its message short and its data whole', () => {
    const finding = raised([], { scope: times(500, (index) => `view ${index}`) });
    expect(finding?.message).toContain('and 480 more');
    expect(finding?.data.missing).toHaveLength(500);
  });
});

describe('shallow_evidence', () => {
  const raised = finder('shallow_evidence');
  const explain = { goal: 'how is the scheduler designed?' };
  const header = [search('find', 'Scheduler', 'include/scheduler.h'), read('include/scheduler.h')];

  it('accepts one search and one read for locating, but not for explaining', () => {
    expect(raised(header, { goal: 'where is the scheduler?' })).toBeUndefined();
    const finding = raised(header, explain);
    expect(finding?.answer).toBe('recover');
    expect(finding?.message).toContain('the implementation, callers and design documents');
  });

  it('names only what is still missing', () => {
    expect(raised([...header, read('src/scheduler.cc')], explain)?.data.missing).toEqual([
      'callers',
      'design documents',
    ]);
    expect(raised([...header, read('include/task.h'), read('DESIGN.md')], explain)?.data.missing).toContain(
      'the implementation',
    );
  });

  it.each([search('references', 'Scheduler', 'src/main.cc'), read('src/main.cc'), read('docs/design.rst')])(
    'is cleared by the implementation and one more view (%#)',
    (view) => {
      expect(raised([...header, read('src/scheduler.cc'), view], explain)).toBeUndefined();
    },
  );

  it('is not cleared by reading one file again, or by a read that failed', () => {
    const once = [search('grep', 'Scheduler', 'scheduler.py'), read('scheduler.py')];
    const more = [read('./scheduler.py', { args: 'lines 50-90' }), read('main.py', { status: 'error' })];
    expect(raised([...once, ...more], explain)).toBeDefined();
  });

  it('asks an agent that reads no code only for a second source', () => {
    const page = [
      search('web_search', 'tides', 'https://sea.example/tides'),
      read('https://sea.example/tides'),
    ];
    expect(raised(page, { goal: 'Explain tides' })?.data.missing).toEqual(['a second source']);
    expect(raised([...page, read('https://moon.example/pull')], { goal: 'Explain tides' })).toBeUndefined();
  });

  it('leaves alone a record look-up, a run that edits, and one that posts only confidences', () => {
    for (const events of [
      [read('invoices/9')],
      [...header, edit('include/scheduler.h')],
      [{ confidence: 0.9 }],
    ]) {
      expect(raised(events, explain)).toBeUndefined();
    }
  });

  it('asks for no second source when the goal names the file that was read', () => {
    const summarise = (file) => finder('shallow_evidence')([read(file)], { goal: 'Summarise CHANGES.md' });
    expect(summarise('/repo/CHANGES.md')).toBeUndefined();
    expect(summarise('README.md')).toBeDefined();
  });
});

describe('stuck', () => {
  const raised = finder('stuck');
  const red = (second: number) => failed('build', `08:30:0${second} cannot resolve left-pad`);

  it('escalates at the third identical failure, whatever was tried between', () => {
    const twice = [red(1), edit('a.ts'), red(2), edit('b.ts')];
    expect(raised(twice)).toBeUndefined();
    expect(raised([...twice, red(3)])).toMatchObject({
      answer: 'escalate',
      next: 'escalate',
      data: { count: 3 },
    });
  });

  it('lasts until that call succeeds, and then counts afresh', () => {
    expect(raised([...times(3, red), passed('test')])).toBeDefined();
    expect(raised([...times(3, red), passed('build'), red(4), red(5)])).toBeUndefined();
  });

  it('escalates when a tool gives one error whatever it is asked, until it works', () => {
    const login = (hint, output = 'Error: missing provider') => ({
      tool: 'begin_login',
      args: { hint },
      output,
    });
    expect(raised(times(5, (n) => login(n)))).toBeUndefined();
    expect(raised(times(6, (n) => login(n)))).toMatchObject({
      next: 'escalate',
      data: { call: 'begin_login', count: 6 },
    });
    expect(raised([...times(6, (n) => login(n)), login('sso', 'Signed in')])).toBeUndefined();
    expect(raised(times(9, (n) => login(n, `Error: no user ${n}`)))).toBeUndefined();
  });

  it('follows a call whose arguments hold a temporary path', () => {
    const inTemporary = (index: number) => ({ args: `--out /tmp/build-${index}` });
    const thrice = times(3, (index) => failed('build', 'no', inTemporary(index)));
    expect(raised(thrice)).toBeDefined();
    expect(raised([...thrice, passed('build', inTemporary(9))])).toBeUndefined();
  });

  it('counts errors of any tool, and failures that share a posted key', () => {
    expect(raised(times(3, () => ({ tool: 'get_order', args: { id: 7 }, status: 'error' })))).toBeDefined();
    expect(
      raised(times(3, (index) => failed('review', `wording ${index}`, { failureKey: 'tone' }))),
    ).toBeDefined();
  });

  it.each([
    ['fewer failing tests', times(3, (index) => failed('test', `${5 - index} failed`))],
    ['different calls', times(3, (index) => failed('test', 'no', { args: `suite ${index}` }))],
    [
      'one error for different dates',
      times(3, (day) => ({ tool: 'get_fare', args: `2031-05-1${day}`, status: 'error' as const })),
    ],
    ['a baseline', [{ ...red(1), baseline: true }, red(2), red(3)]],
    ['searches that find nothing', times(3, () => ({ tool: 'grep', args: 'x', matches: 0 }))],
    ['errors that belong to no call', times(3, () => ({ tool: 'malformed', status: 'error' as const }))],
  ])('is not raised by %s', (_, events) => {
    expect(raised(events)).toBeUndefined();
  });

  it.each([
    ['key order', ['{"a":1,"b":2}', '{"b": 2, "a": 1}', { a: 1, b: 2 }], () => 'Error: no'],
    ['spacing', ['./go now', './go  now', ' ./go now\n'], () => 'Error: no'],
    [
      'its purpose',
      ['a', 'b', 'c'].map((description) => ({ command: './go', description })),
      () => 'Error: no',
    ],
    ['a counter', ['x', 'x', 'x'], (n) => `Error: busy (attempt ${n} of 5)`],
    ['a call id', ['x', 'x', 'x'], (n) => `{"error": "busy", "tool_call_id": "${'abc'[n]}"}`],
  ])('sees one failure through %s', (_, spellings, output) => {
    expect(
      finder('stuck')(spellings.map((args, n) => ({ tool: 'bash', args, output: output(n) }))),
    ).toBeDefined();
  });
});

describe('unverified', () => {
  const raised = finder('unverified');
  const run = { requires: ['test' as const, 'review' as const] };
  const verified = [...WORK, passed('test'), passed('review')];

  it('lists the required kinds that have not passed', () => {
    expect(raised([...WORK, passed('test')], run)).toMatchObject({
      answer: 'recover',
      data: { missing: ['review'] },
    });
    expect(raised(verified, run)).toBeUndefined();
    expect(raised(WORK)).toBeUndefined();
  });

  it.each(['error', 'rejected', 'empty'] as const)('takes no verdict from a review that was %s', (status) => {
    expect(raised([...WORK, passed('test'), withStatus(status, passed('review'))], run)).toBeDefined();
  });

  it('comes back after an edit, unless the edit did not happen', () => {
    expect(raised([...verified, edit('src/tax.ts')], run)?.data.missing).toEqual(['test', 'review']);
    expect(raised([...verified, withStatus('rejected', edit('src/tax.ts'))], run)).toBeUndefined();
  });

  it('is not met by a baseline', () => {
    expect(raised([passed('test', { baseline: true })], { requires: ['test'] })).toBeDefined();
  });

  it('leaves a failed check to its own finding', () => {
    expect(raised([...WORK, failed('test', 'no')], { requires: ['test'] })).toBeUndefined();
  });

  it('works for kinds that are not checks', () => {
    expect(raised([...WORK, { tool: 'cat' }], { requires: ['read'] })).toBeUndefined();
    expect(raised(WORK, { requires: ['read'] })).toBeDefined();
  });
});
