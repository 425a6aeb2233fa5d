// Against Arize Phoenix, each on its default database. PHOENIX names its command, from `pip install arize-phoenix`.
// Its gRPC port listens on every address, so run this in a network of its own, as docs/speed.md shows.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { context, trace } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { resourceFromAttributes } from '@opentelemetry/resources';
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-base';
import { runsFor } from '../data.mjs';
import { alternate, printRow, seconds } from '../measure.mjs';
import { freshDatabase, launch, scratch, startService } from '../processes.mjs';

const RUNS = 90;
const BATCH = 512;
const ROUNDS = 3;
const PHOENIX_URL = 'http://127.0.0.1:6006';

/** In OpenInference, which is Phoenix's own dialect: an agent's span, and one for each call. */
async function newSpans() {
  const finished = new InMemorySpanExporter();
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ 'service.name': 'bench' }),
    spanProcessors: [new SimpleSpanProcessor(finished)],
  });
  const tracer = provider.getTracer('bench');
  const of = (kind, input, output) => ({
    'openinference.span.kind': kind,
    'input.value': input,
    'output.value': output,
  });
  for (const { goal, events } of runsFor('bench', RUNS)) {
    const root = tracer.startSpan('bench', { attributes: of('AGENT', goal, 'In the router.') });
    for (const { tool, args, output } of events) {
      const attributes = { ...of('TOOL', args, output), 'tool.name': tool };
      tracer.startSpan(tool, { attributes }, trace.setSpan(context.active(), root)).end();
    }
    root.end();
  }
  await provider.forceFlush();
  return finished.getFinishedSpans();
}

function spansPerSecond(url, committed) {
  const exporter = new OTLPTraceExporter({ url: `${url}/v1/traces`, timeoutMillis: 60_000 });
  let sent = 0;
  return async () => {
    const spans = await newSpans();
    sent += spans.length;
    const taken = await seconds(async () => {
      for (let first = 0; first < spans.length; first += BATCH) {
        const { error } = await new Promise((done) =>
          exporter.export(spans.slice(first, first + BATCH), done),
        );
        if (error) throw error;
      }
      await committed?.(sent);
    });
    return spans.length / taken;
  };
}

const COUNT = `import sqlite3, sys, time
while sqlite3.connect(sys.argv[1]).execute('select count(*) from spans').fetchone()[0] < int(sys.argv[2]): time.sleep(0.05)`;

export default async function phoenix() {
  if (!process.env.PHOENIX) return;
  const folder = join(scratch, 'phoenix');
  Object.assign(process.env, {
    PHOENIX_WORKING_DIR: folder,
    PHOENIX_HOST: '127.0.0.1',
    PHOENIX_TELEMETRY_ENABLED: 'false',
    PHOENIX_ALLOW_EXTERNAL_RESOURCES: 'false',
  });
  const peer = launch(['serve'], 'ignore', 'inherit', process.env.PHOENIX);
  const service = await startService(await freshDatabase('embedded'));
  while (!(await fetch(`${PHOENIX_URL}/healthz`).catch(() => false))) {
    if (peer.exitCode !== null) throw new Error(`Phoenix exited with ${peer.exitCode}`);
    await sleep(500);
  }

  // Phoenix answers before it commits, so its file is watched. We answer after.
  const inSqlite = (spans) =>
    execFileSync('python3', ['-c', COUNT, join(folder, 'phoenix.db'), `${spans}`], { timeout: 120_000 });
  const pairs = await alternate(spansPerSecond(service.url), spansPerSecond(PHOENIX_URL, inSqlite), ROUNDS);
  const { runs } = await service.call('GET', '/v1/agents/bench/report');
  if (runs !== ROUNDS * RUNS) throw new Error(`only ${runs} runs were stored`);
  printRow({ work: 'OTLP spans until committed, against Phoenix', unit: 'spans/s', pairs });
  peer.kill('SIGKILL');
  await service.stop();
}
