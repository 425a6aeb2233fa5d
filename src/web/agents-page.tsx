import type { JSX } from 'hono/jsx/jsx-runtime';
import type { AgentCounts } from '../contract/agent.js';
import type { Policy } from '../contract/policy.js';
import { GATE_NAMES, gateAt, recommendedOf } from '../decision/gates.js';
import { thresholdsOf } from '../decision/thresholds.js';
import { NO_FIGURE, whole } from '../report/present/format.js';
import { recoveryText, stopText } from '../report/present/guarantees.js';
import { page, type Viewer } from './layout.js';
import { Badge, GateStatus, Grid, RowName, Time } from './parts.js';
import { agentPath } from './paths.js';

export type AgentRow = AgentCounts & { policy: Policy };

/** `origin` is where the reader reached the service, for commands that can be pasted. */
export function agentsPage({
  agents,
  origin,
  signedIn,
}: Viewer & { agents: AgentRow[]; origin: string }): string {
  const content =
    agents.length > 0 ? <Agents agents={agents} /> : <FirstSteps origin={origin} signedIn={signedIn} />;
  return page({ title: 'Agents', signedIn }, content);
}

function Agents({ agents }: { agents: AgentRow[] }): JSX.Element {
  const head = [
    'agent',
    'alerts',
    'runs',
    'labelled',
    'events',
    'recovery gate',
    'stop gate',
    'policy',
    'last run (UTC)',
  ];
  return (
    <>
      <h1>Agents</h1>
      <div class="card">
        <Grid label="Agents" head={head}>
          {agents.map(({ agent, runs, labelled, events, lastRunAt, alerts, policy }) => (
            <tr>
              <RowName name={agent} href={agentPath(agent)} />
              <td>
                {alerts.length > 0
                  ? alerts.map((code) => (
                      <p>
                        <Badge tone="bad">{code.replaceAll('_', ' ')}</Badge>
                      </p>
                    ))
                  : NO_FIGURE}
              </td>
              <td>{whole(runs)}</td>
              <td>{whole(labelled)}</td>
              <td>{whole(events)}</td>
              <td>
                <GateStatus status={statusOf(policy, 'recovery')} />
              </td>
              <td>
                <GateStatus status={statusOf(policy, 'stop')} />
              </td>
              <td>{policy.policy}</td>
              <td>{lastRunAt ? <Time at={lastRunAt} /> : NO_FIGURE}</td>
            </tr>
          ))}
        </Grid>
      </div>
    </>
  );
}

/** The status of the gate that assessments follow, unless it is only the default after one was withdrawn. */
function statusOf(policy: Policy, action: 'recovery' | 'stop'): string {
  const thresholds = thresholdsOf(policy, recommendedOf(policy));
  const { status } = action === 'recovery' ? recoveryText(thresholds) : stopText(thresholds.next);
  const wasWithdrawn = GATE_NAMES.some(
    (name) => name.action === action && gateAt(policy.gates, name).status === 'withdrawn',
  );
  return wasWithdrawn && (status === 'default' || status === 'off') ? 'withdrawn' : status;
}

function FirstSteps({ origin, signedIn }: Viewer & { origin: string }): JSX.Element {
  const key = signedIn ? ' \\\n  -H "authorization: Bearer $CALIBRANT_KEY"' : '';
  const run = '{"agent":"my-agent","confidence":0.8,"correct":true}';
  return (
    <>
      <div>
        <h1>No runs yet</h1>
        <p class="lede">
          Tell Calibrant how sure your agent was and whether it was right. It will show whether that
          confidence can be trusted, and fit the thresholds. Reload this page after either step.
        </p>
      </div>
      <div class="halves">
        <div class="card">
          <h2>Post a run</h2>
          <pre>{`curl ${origin}/v1/runs${key} \\\n  -H 'content-type: application/json' \\\n  -d '${run}'`}</pre>
          <p class="note">
            Add its tool calls as <code>events</code> to have them scored. Every field is in{' '}
            <a href="/openapi.json">the OpenAPI document</a>.
          </p>
        </div>
        <div class="card">
          <h2>Or import a file</h2>
          <pre>{`npx calibrant import runs.csv \\\n  --agent my-agent \\\n  --url ${origin}`}</pre>
          <p class="note">
            A spreadsheet needs two columns, <code>confidence</code> and <code>correct</code>. JSON and NDJSON
            work too.
          </p>
        </div>
      </div>
    </>
  );
}
