import { readdirSync, readFileSync, statSync } from 'node:fs';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import { ASK, FLAGGED, SAID } from '../transcripts/shapes.js';
import { callsOf, lines, read, readAll, sample, verdicts } from './support.js';

const zip = (members) =>
  zipSync(Object.fromEntries(Object.entries(members).map(([name, text]) => [name, strToU8(text)])));

describe('an Inspect log', () => {
  const spec = {
    eval_id: 'e',
    run_id: 'r',
    task: 'orders',
    model: 'm',
    created: '2026-01-01T09:00:00+01:00',
  };
  const header = { version: 2, eval: spec, results: { scores: [] } };
  const samples = ['C', 'I', 'P'].map((value, index) => ({
    id: 1,
    epoch: index + 1,
    messages: FLAGGED.Inspect,
    scores: { match: { value }, judge: { value: 1 } },
    events: [{ event: 'model', input: index === 0 ? Array(17).fill('x'.repeat(2 ** 20)) : [] }],
  }));
  const members = samples.map((sample) => [`samples/1_epoch_${sample.epoch}.json`, JSON.stringify(sample)]);

  it.each([
    ['.json', () => JSON.stringify({ ...header, samples, reductions: [{ samples: [{}] }] }, null, 2)],
    ['.eval', () => zip({ ...Object.fromEntries(members), 'header.json': JSON.stringify(header) })],
  ])('is read as %s, though a sample is larger than a request', async (_, save) => {
    const file = await read(save());
    expect(verdicts(file)).toEqual([true, false, undefined]);
    const run = { id: 'e-1-2', task: 'orders/1', attempt: 2, version: 'm', goal: ASK, result: SAID };
    expect(file.runs[1]).toMatchObject({
      ...run,
      at: '2026-01-01T08:00:00.000Z',
      events: [{}, { status: 'error' }],
    });
    expect(file.warnings).toMatch(/correct=scores.judge.value.*neither right nor wrong/s);
  });

  it('takes another scorer by its path', async () => {
    const log = JSON.stringify({ ...header, samples: samples.slice(1) });
    expect(verdicts(await read(log, { columns: 'correct=scores.judge.value' }))).toEqual([true, true]);
  });

  it('is read where its members are compressed with Zstandard, and refused where it is cut short', async () => {
    const log = readFileSync('test/formats/samples/zstd.eval');
    expect(verdicts(await read(log))).toEqual([true, false]);
    await expect(read(log.subarray(0, 200))).rejects.toThrow('broken or cut short');
  });
});

describe('a Harbor job', () => {
  const job = Object.fromEntries(
    readdirSync('test/formats/samples/harbor-job', { recursive: true })
      .filter((name) => statSync(`test/formats/samples/harbor-job/${name}`).isFile())
      .map((name) => [`job/${name}`, sample(`harbor-job/${name}`)]),
  );

  it('is a run for each trial, whatever else its folders hold', async () => {
    const clutter = {
      'job/result.json': '{"n_total_trials": 2, "stats": {}}',
      'job/fix-port__aaa/agent/sessions/log.jsonl': sample('claude-code.jsonl'),
      'job/fix-port__aaa/artifacts/broken.xlsx': 'PK\x03\x04',
      'job/unfinished/agent/episode-0/debug.json': sample(
        'harbor-job/fix-port__aaa/agent/episode-0/debug.json',
      ),
    };
    const file = await readAll({ ...job, ...clutter }, {}, ['job']);
    expect(file.runs).toMatchObject([
      {
        id: 'fix-port__aaa',
        task: 'fix-port',
        at: '2026-03-01T10:00:00.000Z',
        labels: [{ correct: true, source: 'test' }],
      },
      { id: 'fix-port__bbb', goal: 'Fix the port in app.ini', labels: [{ correct: false }] },
    ]);
    expect(callsOf(file)).toHaveLength(4);
    expect(file.warnings).toContain('passed over 2 of');
  });

  it('finds the verdict from a trajectory, and in the reward file where the result is missing', async () => {
    const { 'job/fix-port__aaa/result.json': _, ...rest } = job;
    const paths = Object.keys(job).filter((name) => name.endsWith('trajectory.json'));
    expect(verdicts(await readAll(rest, {}, paths)).toSorted()).toEqual([false, true]);
  });

  it('is read in the layout of Terminal-Bench too, whose summary repeats the trials', async () => {
    const trial = { trial_name: 'fix.1', task_id: 'fix', instruction: 'Fix it', is_resolved: false };
    const files = {
      'job/results.json': JSON.stringify({ results: [trial] }),
      'job/fix/fix.1/results.json': JSON.stringify(trial),
    };
    expect((await readAll(files, {}, ['job'])).runs).toMatchObject([
      { task: 'fix', goal: 'Fix it', labels: [{ correct: false }] },
    ]);
  });

  it('keeps a trial that crashed before it was graded, and takes labels that lie beside the trials', async () => {
    const crashed = {
      trial_name: 'c',
      task_name: 't',
      verifier_result: null,
      exception_info: { exception_type: 'X' },
    };
    const files = {
      ...job,
      'job/c/result.json': JSON.stringify(crashed),
      'job/mine.csv': 'run,correct\nc,no\n',
    };
    const { runs } = await readAll(files, {}, ['job']);
    expect(runs.at(-1)).toMatchObject({ id: 'c', outcome: 'crashed', labels: [{ correct: false }] });
  });
});

describe('SWE-agent', () => {
  const traj = (task) => `${sample('swe-agent.traj')}`.replace('tax rate', task);

  it('has its steps as calls, and no verdict of its own', async () => {
    expect((await readAll({ 'a__b-1.traj': traj('rate') })).runs).toMatchObject([
      {
        task: 'a__b-1',
        goal: 'Find the rate',
        labels: [],
        events: [{ tool: 'bash', args: 'ls', output: 'tax.py' }, {}],
      },
    ]);
  });

  const labelsOf = async (files) =>
    (await readAll(files, {}, ['all'])).runs
      .map(({ goal, labels }) => `${goal.slice(9)} ${labels[0]?.correct}`)
      .sort();

  it.each([
    ['a summary', { 'all/model.run.json': '{"resolved_ids": ["x"], "unresolved_ids": ["y"]}' }],
    ['a list of those resolved', { 'all/results/results.json': '{"no_logs": [], "resolved": ["x"]}' }],
    [
      'a report for each task',
      Object.fromEntries(
        ['x', 'y'].map((task) => [
          `all/logs/${task}/report.json`,
          JSON.stringify({ [task]: { patch_exists: true, resolved: task === 'x' } }),
        ]),
      ),
    ],
  ])("takes SWE-bench's verdicts from %s", async (_, reports) => {
    expect(
      await labelsOf({ 'all/trajs/x.traj': traj('x'), 'all/trajs/y.traj': traj('y'), ...reports }),
    ).toEqual(['x true', 'y false']);
  });

  it("never gives one job another's verdicts", async () => {
    const jobs = { 'all/a/x/x.traj': traj('a'), 'all/b/x/x.traj': traj('b') };
    const report = '{"resolved_ids": ["x"]}';
    expect(await labelsOf({ ...jobs, 'all/a/results.json': report })).toEqual(['a true', 'b undefined']);
    expect(await labelsOf({ ...jobs, 'all/results.json': report })).toEqual(['a undefined', 'b undefined']);
  });

  it("reads mini-SWE-agent's commands out of their code blocks", async () => {
    const messages = [
      { role: 'user', content: 'Fix it' },
      { role: 'assistant', content: 'Look.\n```bash\ncat x\n```' },
      { role: 'user', content: '<returncode>1</returncode>\n<output>\nno such file\n</output>' },
    ];
    const { runs } = await read(
      JSON.stringify({
        info: { submission: 'diff' },
        messages,
        trajectory_format: 'mini-swe-agent-1',
        instance_id: 'x',
      }),
    );
    expect(runs).toMatchObject([
      {
        task: 'x',
        result: 'diff',
        events: [{ args: 'cat x', output: { exit_code: 1, output: 'no such file\n' } }],
      },
    ]);
  });
});

describe('OpenHands', () => {
  const events = JSON.parse(sample('openhands-events.json'));
  const run = {
    goal: 'Print the version',
    result: 'It is 2.4.0',
    at: '2026-03-01T10:00:00.000Z',
    events: [
      { args: { command: 'cat VERSON' }, output: { exit_code: 1 } },
      { output: { exit_code: 0, output: '2.4.0' } },
    ],
  };

  it('is one run for a list of events, whose `success` is no verdict', async () => {
    expect((await read(JSON.stringify(events))).runs).toMatchObject([{ ...run, labels: [] }]);
  });

  it('is one run for a folder of events, in the order of their numbers', async () => {
    const files = Object.fromEntries(
      events.map((event, n) => [`s/events/${n + 7}.json`, JSON.stringify(event)]),
    );
    expect((await readAll(files, {}, ['s'])).runs).toMatchObject([run]);
  });

  it("is a run for each line of an evaluation's output, and none for its logged prompts", async () => {
    const output = [true, false].map((resolved, n) => ({
      instance_id: `t${n}`,
      test_result: {},
      history: events,
      report: { resolved },
    }));
    const prompt = JSON.stringify({ messages: FLAGGED.Anthropic, response: {}, cost: 1 });
    const file = await readAll(
      { 'e/output.jsonl': lines(...output), 'e/llm_completions/t0/1.json': prompt },
      {},
      ['e'],
    );
    expect(file.runs).toMatchObject([{ ...run, task: 't0' }, { task: 't1' }]);
    expect(verdicts(file)).toEqual([true, false]);
  });

  it("reads its SDK's events", async () => {
    const call = (id, tool_name, action) => ({ kind: 'ActionEvent', tool_call_id: id, tool_name, action });
    const sdk = [
      { kind: 'MessageEvent', llm_message: { role: 'user', content: [{ type: 'text', text: 'Why?' }] } },
      call('a', 'terminal', { command: 'ls x', is_input: false, kind: 'TerminalAction' }),
      {
        kind: 'ObservationEvent',
        tool_call_id: 'a',
        observation: { content: [{ type: 'text', text: 'no' }], exit_code: 2 },
      },
      call('b', 'deploy', {}),
      { kind: 'UserRejectObservation', tool_call_id: 'b', rejection_reason: 'Not now' },
      call('c', 'finish', { message: 'So.' }),
    ].map((event, n) => ({ ...event, id: `e${n}`, source: 'agent', timestamp: '2026-03-01T10:00:00' }));
    const [{ events: calls, ...fields }] = (await read(lines(...sdk))).runs;
    expect(fields).toMatchObject({ id: 'e0', goal: 'Why?', result: 'So.' });
    expect(calls).toMatchObject([{ output: { exit_code: 2, output: 'no' } }, { status: 'rejected' }]);
    expect(calls[0].args).toEqual({ command: 'ls x' });
  });
});

describe('promptfoo', () => {
  it('is a run for each result', async () => {
    const file = await read(sample('promptfoo-results.json'));
    expect(verdicts(file)).toEqual([false, true, true]);
    expect(file.runs[0]).toMatchObject({ id: 'r0', goal: 'Question 0', result: 'Answer 0' });
  });

  it("has a verdict only where something was checked, and a model's is a judge's", async () => {
    const rows = [
      { success: false, failureReason: 2, error: 'down', gradingResult: null },
      { success: true, gradingResult: { reason: 'No assertions' } },
      { success: true, gradingResult: { componentResults: [{ assertion: { type: 'llm-rubric' } }] } },
    ].map((row, id) => ({ ...row, id, testIdx: 0, promptIdx: id, provider: { id: 'm' } }));
    const { runs } = await read(lines(...rows));
    expect(runs).toMatchObject([
      { outcome: 'crashed', labels: [] },
      { version: 'm #2', labels: [] },
      { labels: [{ source: 'judge' }] },
    ]);
    expect(new Set(runs.map(({ task }) => task)).size).toBe(1);
  });
});

describe('lm-eval', () => {
  it('is a run for each question, under the first filter or the one that is named', async () => {
    const first = await read(sample('lm-eval-two-filters.jsonl'));
    expect(verdicts(first)).toEqual([true, false, false]);
    expect(first.warnings).toContain('--columns correct=exact_match,flexible-extract');
    const second = await read(sample('lm-eval-two-filters.jsonl'), {
      columns: 'correct=exact_match,flexible-extract',
    });
    expect(verdicts(second)).toEqual([true, true, false]);
    expect(second.runs[1]).toMatchObject({ goal: 'What is 3 times 3?', result: 'So it is 9.' });
  });

  it('takes the likeliest choice as the answer, and the model from the summary beside it', async () => {
    const row = {
      doc_id: 4,
      doc: {},
      arguments: { gen_args_0: { arg_0: 'Q?', arg_1: ' no' }, gen_args_1: { arg_0: 'Q?', arg_1: ' yes' } },
      filtered_resps: [0.1, 0.3].map((share) => [`${Math.log(share)}`, 'False']),
      filter: 'none',
      acc: 1,
      acc_norm: 0,
    };
    const files = {
      'm/samples_arc_easy_2026-03-01T10.jsonl': lines(row),
      'm/results_2026-03-01T10.json': '{"model_name": "m1"}',
    };
    expect((await readAll(files, {}, ['m'])).runs).toMatchObject([
      {
        task: 'arc_easy/4',
        version: 'm1',
        goal: 'Q?',
        result: 'yes',
        confidence: expect.closeTo(0.75),
        labels: [{ correct: true }],
      },
    ]);
  });
});
