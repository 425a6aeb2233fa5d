import type { JSX } from 'hono/jsx/jsx-runtime';
import type { AgentCounts } from '../contract/agent.js';
import type { Policy } from '../contract/policy.js';
import { GATE_NAMES, gateAt, recommendedOf } from '../decision/gates.js';
import { thresholdsOf } from '../decision/thresholds.js';
import { moment, shortened, whole } from '../report/present/format.js';
import { recoveryText, stopText } from '../report/present/guarantees.js';
import { page, type Viewer } from './layout.js';
import { Badge, Grid, Status } from './parts.js';
import { agentPath } from './paths.js';

/** `origin` is where the reader reached the service, for commands that can be pasted. */
type Props = { agents: (AgentCounts & { policy: Policy })[]; origin: string; viewer: Viewer };

export function agentsPage({ agents, origin, viewer }: Props): string {
  const frame = { title: 'Agents', viewer };
  if (agents.length === 0) return page(frame, <FirstSteps origin={origin} viewer={viewer} />);
  const rows = agents.map(({ agent, runs, labelled, events, lastRunAt, alerts, policy }) => ({
    agent: <a href={agentPath(agent)}>{shortened(agent, 200)}</a>,
    alerts: alerts.map((code) => <Badge tone="bad">{code.replaceAll('_', ' ')}</Badge>),
    runs: whole(runs),
    labelled: whole(labelled),
    events: whole(events),
    'recovery gate': <Status word={statusOf(policy, 'recovery')} />,
    'stop gate': <Status word={statusOf(policy, 'stop')} />,
    'last run': lastRunAt && moment(lastRunAt),
  }));
  return page(
    frame,
    <>
      <h1>Agents</h1>
      <div class="card">
        <Grid label="Agents" rows={rows} />
      </div>
    </>,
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

function FirstSteps({ origin, viewer }: Omit<Props, 'agents'>): JSX.Element {
  const key = viewer.signedIn ? ' \\\n  -H "authorization: Bearer $CALIBRANT_KEY"' : '';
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
