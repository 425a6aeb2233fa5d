// Uses everything that the client exports, with each type spelt out. It is compiled and never run,
// and it is only ever added to.
import type { ToolSet } from 'ai';
import { type Descriptions, recordTools, stopWhen } from 'calibrant/ai-sdk';
import {
  type Assessment,
  type Client,
  type ClientError,
  type ClientOptions,
  connect,
  type Describe,
  type Ending,
  type Finding,
  type LabelOptions,
  type Run,
  type RunOptions,
  type Thresholds,
  type ToolCall,
} from 'calibrant/client';

const is = <Type>(_value: Type): void => {};

const options: ClientOptions = {
  agent: 'a',
  url: 'u',
  key: 'k',
  version: 'v',
  environment: 'e',
  redact: (text: string, key: string): string => text + key,
  onError(error: ClientError) {
    is<Error & { kind: 'unreachable' | 'invalid' | 'rejected' | 'dropped'; items: readonly object[] }>(error);
  },
  timeTools: true,
  timeout: 1,
  refreshInterval: 1,
  maxQueue: 1,
};
const opening: RunOptions = {
  id: 'r',
  gated: true,
  task: 't',
  attempt: 1,
  goal: 'g',
  intent: 'i',
  scope: ['s'],
  requires: [
    'search',
    'read',
    'references',
    'discovery',
    'edit',
    'test',
    'build',
    'review',
    'shell',
    'other',
  ],
  previousFailure: 'f',
  control: false,
  environment: 'e',
  at: '2026-01-01',
  metadata: {},
};
const call: ToolCall = {
  id: 'e',
  tool: 't',
  kind: 'read',
  status: 'ok' as 'ok' | 'empty' | 'failed' | 'error' | 'rejected',
  args: {},
  output: {},
  failureKey: 'f',
  target: 't',
  hits: ['h'],
  matches: 1,
  confidence: 1,
  relevance: 1,
  runConfidence: 1,
  recovery: true,
  baseline: true,
  covers: ['c'],
  stage: 's',
  cost: 1,
  at: '2026-01-01',
  metadata: {},
};
const ending: Ending = {
  outcome: 'success' as 'success' | 'failure' | 'stopped' | 'crashed',
  confidence: 1,
  metadata: {},
};
const label: LabelOptions = {
  event: 'e',
  source: 'human' as 'human' | 'test' | 'external' | 'judge' | 'self',
  note: 'n',
  at: '2026-01-01',
};
const describe: Describe<string[], [string]> = (hits, target) => ({ hits, target });

is<Promise<Client>>(connect({ agent: 'a' }));
const client: Client = await connect(options);
is<Run[]>([client.start(), client.start(opening)]);
client.label('r', null);
client.label('r', true, label);
is<Thresholds[]>([
  client.thresholds(),
  client.thresholds('reported' as 'reported' | 'evidence' | 'probability'),
]);
is<{ policy: number; recovery: number; stop: number; maxAttempts: number; controlShare: number }>(
  client.thresholds(),
);
is<Record<'recovery' | 'stop' | 'attempts', { status: string }>>(client.thresholds().gates);
is<Promise<boolean>[]>([client.refresh(), client.flush(), client.flush(1), client.close(), client.close(1)]);

const run = client.start();
is<{ id: string; control: boolean }>(run);
is<Promise<string[]>>(run.tool('t', async (query: string) => [query], describe)('q'));
is<number>(run.tool('t', () => 1, call)());
is<number>(run.tool('t', () => 1)());
run.record(call);
is<'continue' | 'stop' | 'escalate'>(run.next());
is<('accept' | 'recover' | 'escalate')[]>([run.answer(), run.answer(1)]);
run.finish();
run.finish(ending);
run.label(null);
run.label(true, label);
is<Run>(run.retry());

const assessment: Assessment = run.assess();
is<{ agent: string; run: string; policy: number; decidedBy: string; failure: string | null }>(assessment);
is<{ reported: number | null; evidence: number; probability: number | null }>(assessment.scores);
is<{ id: string; score: number; reason: string }[]>(assessment.calls);
is<{ code: string; message: string; data: Record<string, unknown> }[]>(
  assessment.findings satisfies Finding[],
);

const tools: ToolSet = {};
const descriptions: Descriptions<ToolSet> = { search: call };
is<ToolSet[]>([recordTools(run, tools), recordTools(run, tools, descriptions)]);
is<((loop: { steps: unknown[] }) => boolean)[]>([stopWhen(run), stopWhen(run, { maxSteps: 1 })]);
