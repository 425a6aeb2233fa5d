// The baselines: a Hono route that hands the unchecked body to one INSERT, and one that returns a constant.
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import postgres from 'postgres';

const COLUMNS = `agent text, run text, seq integer, tool text, status text, args text, target text,
  hits json, matches integer, output text, confidence double precision, cost double precision`;

const [url, constant] = process.argv.slice(2);
const CONSTANT = JSON.parse(constant);

const sql = postgres(url);
await sql.unsafe(`create table bare (${COLUMNS}, primary key (agent, run, seq))`);

const INSERT = `insert into bare select * from json_to_recordset($1::text::json) as event(${COLUMNS})`;

const app = new Hono()
  .post('/v1/events', async (c) => {
    const body = await c.req.text();
    await sql.unsafe(INSERT, [body.startsWith('[') ? body : `[${body}]`], { prepare: true });
    return c.json({ ok: true });
  })
  .get('/v1/agents/:agent/thresholds', (c) => c.json(CONSTANT));

serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 }, ({ port }) =>
  console.log(`http://127.0.0.1:${port}`),
);
