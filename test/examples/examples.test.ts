import { execFile } from 'node:child_process';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { calibrantGates, locate } from '../../examples/code-search/agent.mjs';
import { questionsAbout } from '../../examples/code-search/questions.mjs';
import { toolsFor } from '../../examples/code-search/tools.mjs';
import { connect } from '../../src/client/client.js';
import { scratchFolder } from '../support/databases.js';
import { agentPath, startService, type TestService } from '../support/service.js';
import { simulation, trials } from '../support/trials.js';

const run = promisify(execFile);

/** What the guide leaves to its reader: a model, which here searches once and then answers. */
const MODEL = `
  import { MockLanguageModelV3 } from 'ai/test';
  const replies = [
    { type: 'tool-call', toolCallId: '1', toolName: 'search', input: '{"query":"refund"}' },
    { type: 'text', text: 'Ask within 30 days.' },
  ];
  const doGenerate = async () => ({
    content: [replies.shift()],
    finishReason: { unified: replies.length > 0 ? 'tool-calls' : 'stop' },
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
  });
  globalThis.model = new MockLanguageModelV3({ doGenerate });`;

describe('against a service', () => {
  let service: TestService;
  let env: NodeJS.ProcessEnv;
  beforeAll(async () => {
    service = await startService('embedded');
    env = { PATH: process.env.PATH, CALIBRANT_URL: service.url };
  });
  afterAll(() => service.stop());

  it('the first week goes as its guide says', async () => {
    const blocks = readFileSync('docs/first-week.md', 'utf8').matchAll(/^```console\n(.*?)^```/gms);
    const steps = [...blocks].flatMap(([, block]) => block.split(/^\$ /m).slice(1));
    expect(steps.length).toBeGreaterThan(6);
    // Figures move with each change to the fit, and with them the breaks of lines.
    const wording = (text) =>
      text
        .replace(/\d[\d.,]*/g, '0')
        .replace(/\s+/g, ' ')
        .trim();
    for (const [command, ...shown] of steps
      .slice(0, trials(3, steps.length))
      .map((step) => step.split('\n'))) {
      const { stdout, stderr } = await run('bash', ['-eo', 'pipefail', '-c', command], {
        // The first `npx` in a clone would build again, under the services that other tests are starting.
        env: { ...env, HOME: homedir(), npm_config_ignore_scripts: 'true' },
      });
      for (const part of shown.join('\n').split('…'))
        expect(wording(stderr + stdout)).toContain(wording(part));
    }
  });

  simulation('and has saved something by its end', async () => {
    expect((await service.get(agentPath('shop', 'report'))).savings.total.low).toBeGreaterThan(0);
  });

  it("the demo's agent finds most of what it is asked for, and its runs are stored", async () => {
    const tree = resolve('node_modules/drizzle-orm');
    const [client, tools] = [await connect({ agent: 'demo', url: service.url }), toolsFor(tree)];
    const found = questionsAbout(tree, 1)
      .slice(0, 20)
      .filter((question) => locate(client, tools, question, calibrantGates).file === question.answer);
    expect(found.length).toBeGreaterThan(10);
    expect(await client.close(120_000)).toBe(true);
    expect((await service.get(agentPath('demo', 'report'))).runs).toBe(20);
  });

  it('the snippets on connecting an agent run, in order, as they are printed', async () => {
    const snippets = [...readFileSync('docs/integrating.md', 'utf8').matchAll(/^```(sh|js)\n(.*?)^```/gms)];
    // One shell, so that what a snippet exports holds for the later ones.
    const script = snippets.map(([, language, code]) =>
      language === 'js' ? `"$NODE" --input-type=module <<'END'\n${MODEL}\n${code}END` : code,
    );
    const { stdout, stderr } = await run('sh', ['-ec', script.join('\n')], {
      env: { ...env, NODE: process.execPath },
    });
    expect(stderr).toBe('');
    expect(stdout).toContain('Ask within 30 days.');
    const expected = { plain: [1, 1], reader: [2, 1], helpdesk: [1, 0], traced: [1, 1] };
    for (const [agent, [calls, labelled]] of Object.entries(expected)) {
      expect(await service.get(agentPath(agent, 'report'))).toMatchObject({
        runs: 1,
        labelled,
        waste: { calls },
      });
    }
  });
});

simulation('the demo runs the code-search agent before and after a fit', { timeout: 900_000 }, async () => {
  const { stdout, stderr } = await run(process.execPath, ['examples/demo.mjs', '--seeds', '3']);
  expect(stderr).not.toContain('calibrant:');
  const figures = (title: string): number[] =>
    (new RegExp(`^${title}.*`, 'm').exec(stdout)?.[0].match(/\d+(\.\d+)?/g) ?? []).map(Number);
  for (const title of ['recovery rate', 'calls a question']) {
    const [own = Number.NaN, , ...gated] = figures(title);
    expect(Math.max(...gated), title).toBeLessThan(own);
  }
  const [own, never, , byCost] = figures('total cost');
  expect(byCost).toBeLessThan(Math.min(own, never));
  const [ownAccuracy, , ...gatedAccuracies] = figures('accuracy');
  expect(Math.min(...gatedAccuracies)).toBeGreaterThan(ownAccuracy - 3);
  // One round rescues some 25 runs, so five of them are a fifth of its saving.
  const rounds = stdout.match(/^The report says.*/gm).map((line) => line.match(/\d+/g).map(Number));
  const total = (place) => rounds.reduce((sum, round) => sum + round[place], 0);
  expect(Math.abs(total(0) / total(3) - 1)).toBeLessThan(0.15);
  expect(rounds.filter(([, low, high, truth]) => low <= truth && truth <= high).length).toBeGreaterThan(1);
  // Some questions are too hard for it, in every round.
  expect(figures('accuracy').filter((percent) => percent > 50 && percent < 100)).toHaveLength(4);
});

it('the example files are what their generator writes', async () => {
  const folder = scratchFolder();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const script of ['generate.mjs', 'random.mjs']) cpSync(join('examples', script), join(folder, script));
  await run(process.execPath, [join(folder, 'generate.mjs')]);
  for (const file of ['runs.ndjson', 'answers.csv']) {
    expect(readFileSync(join(folder, file), 'utf8')).toBe(readFileSync(join('examples', file), 'utf8'));
  }
});
