import type { z } from 'zod';
import type { Assessment } from '../../contract/assessment.js';
import { assessQuery, ingestQuery } from '../../contract/queries.js';
import { readItemsBody, readJsonBody } from '../../formats/body.js';
import { decodeBody } from '../../formats/decode.js';
import type { ItemKind } from '../../formats/items.js';
import { type FileOptions, fileOptionsSchema } from '../../formats/options.js';
import { createWarnings } from '../../formats/raw-item.js';
import { ingest } from '../../service/ingest/ingest.js';
import { assessPosted } from '../../service/runs/assess.js';
import { choosePosted } from '../../service/runs/choose.js';
import { json, NDJSON, type Route, type RouteRequest, route } from '../route.js';

const INGEST = {
  frequent: true,
  query: ingestQuery,
  responses: {
    200: ['Every item is stored.', json('Receipt')],
    207: ['Some items are stored, and `rejected` names the others.', json('Receipt')],
    422: ['No item is stored.', json('Receipt')],
  },
} as const satisfies Partial<Route>;

const WITHHELD = 'Send a key to read more, or post the whole run to /v1/assess.';

/** Anyone can post a run's id, so without a key its words stay in. Only the fields named here go out. */
function withoutText(assessment: Assessment): Assessment {
  const { agent, run, policy, control, scores, next, answer, decidedBy, gate } = assessment;
  const findings = assessment.findings.map(({ code }) => ({
    code,
    message: `${code}: ${WITHHELD}`,
    data: {},
  }));
  const calls = assessment.calls.map(({ id, status, score }) => ({ id, status, score, reason: WITHHELD }));
  const judgement = assessment.judgement && { ...assessment.judgement, reason: undefined };
  const failure = assessment.failure === null ? null : WITHHELD;
  return {
    agent,
    run,
    policy,
    control,
    scores,
    next,
    answer,
    decidedBy,
    gate,
    judgement,
    failure,
    findings,
    feedback: assessment.feedback && `${decidedBy}: ${WITHHELD}`,
    withheld: true,
    calls,
  };
}

async function handleIngest(
  kind: ItemKind,
  { c, service, access, query, readBody }: RouteRequest<z.output<typeof ingestQuery>>,
  file?: FileOptions,
): Promise<Response> {
  const warnings = createWarnings();
  const type = c.env.incoming.headers['content-type'];
  const raw = await readItemsBody(await readBody(), type, file, warnings.warn);
  // Labels inside runs are left as they are, since an import only passes on what others said.
  const by = (kind === 'labels' && access.name) || undefined;
  const undated = query.undated ?? type?.includes('csv');
  const receipt = await ingest(service, kind, raw, {
    ...query,
    undated,
    onlyAgent: access.agent,
    by,
    warnings,
  });
  if (access.keyless) receipt.assessments &&= receipt.assessments.map(withoutText);
  const taken = receipt.accepted + receipt.duplicates;
  return c.json(receipt, receipt.rejected.length === 0 ? 200 : taken > 0 ? 207 : 422);
}

export const ingestRoutes: Route[] = [
  route('POST', '/v1/events', 'post', {
    ...INGEST,
    id: 'postEvents',
    summary: 'Store tool calls.',
    body: { ...json('Events'), [NDJSON]: 'Event' },
    handle: (request) => handleIngest('events', request),
  }),
  route('POST', '/v1/runs', 'post', {
    ...INGEST,
    id: 'postRuns',
    summary: 'Store runs, or add to them.',
    query: ingestQuery.extend(fileOptionsSchema.shape),
    body: { ...json('Runs'), [NDJSON]: 'Run', 'text/csv': null },
    handle: (request) => handleIngest('runs', request, request.query),
  }),
  route('POST', '/v1/labels', 'post', {
    ...INGEST,
    id: 'postLabels',
    summary: 'Store verdicts on runs or events.',
    body: { ...json('Labels'), [NDJSON]: 'Label' },
    handle: (request) => handleIngest('labels', request),
  }),
  route('POST', '/v1/assess', 'pull', {
    id: 'assess',
    frequent: true,
    summary: 'Assess runs, storing nothing.',
    query: assessQuery,
    body: json('Runs'),
    responses: { 200: ['One assessment, or a list for a list.', json('Assessments')] },
    async handle({ c, service, access, query, readBody }) {
      const text = decodeBody(await readBody());
      const raw = readJsonBody(text);
      const assessments = await assessPosted(service, raw, { ...query, onlyAgent: access.agent });
      const one = assessments.length === 1 && !text.trimStart().startsWith('[');
      return c.json<object | undefined>(one ? assessments[0] : assessments);
    },
  }),
  route('POST', '/v1/choose', 'pull', {
    id: 'choose',
    frequent: true,
    summary: 'Choose among attempts at one task, storing nothing.',
    body: json('ChoiceRequest'),
    responses: { 200: ['The best attempt, and whether another is worth making.', json('Choice')] },
    async handle({ c, service, access, readBody }) {
      return c.json(await choosePosted(service, await readBody(), access.agent));
    },
  }),
];
