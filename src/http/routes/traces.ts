import { failureBody, OTLP_TYPES, otlpTypeOf, successBody } from '../../formats/otlp/exchange.js';
import { SIGNALS } from '../../formats/otlp/spans.js';
import { ingestTraces } from '../../service/ingest/ingest.js';
import { errorResponse } from '../errors.js';
import { type Content, type Route, route } from '../route.js';

const OTLP: Content = Object.fromEntries(OTLP_TYPES.map((type) => [type, null]));

function otlpRoute(id: string, name: keyof typeof SIGNALS, summary: string): Route {
  return route('POST', `/v1/${name}`, 'post', {
    id,
    frequent: true,
    budget: 'traces',
    summary,
    body: OTLP,
    responses: {
      200: ['An export response, whose `partialSuccess` counts what was rejected.', OTLP],
      400: ['A `Status` that says why the body cannot be read.', OTLP],
    },
    async handle({ c, service, access, readBody }) {
      const type = otlpTypeOf(c.req.header('content-type'));
      const receipt = await ingestTraces(
        service,
        { body: await readBody(), type, signal: SIGNALS[name] },
        access.agent,
      );
      return new Response(successBody(receipt, type, SIGNALS[name]), { headers: { 'content-type': type } });
    },
    refuse(c, reply) {
      const type = OTLP_TYPES.find((known) => c.req.header('content-type')?.toLowerCase().startsWith(known));
      return type && errorResponse(reply, type, failureBody(reply.detail, type));
    },
  });
}

export const traceRoutes: Route[] = [
  otlpRoute(
    'postTraces',
    'traces',
    'Store OpenTelemetry traces as runs, and their tool spans as events (OTLP/HTTP).',
  ),
  otlpRoute(
    'postLogs',
    'logs',
    'Store the evaluation results among OpenTelemetry logs as labels (OTLP/HTTP).',
  ),
];
