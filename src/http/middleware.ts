// What happens around every route, one concern each.
import { randomUUID } from 'node:crypto';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Problem } from '../contract/problem.js';
import type { Service } from '../service/service.js';
import { describeError } from '../service/telemetry/log.js';
import { errorReplyOf, problemResponse } from './errors.js';
import { errorPage } from './pages/refusals.js';
import type { HttpContext, Route } from './route.js';

export type Handler = (c: HttpContext) => Promise<Response>;

const requestIdOf = (c: HttpContext): string => `${c.env.outgoing.getHeader('x-request-id')}`;

/** An id, a log line and a metric, under the route's pattern and not the path, which holds users' text. */
export function withTelemetry({ log, metrics }: Service, route: Route, next: Handler): Handler {
  const label = `${route.method} ${route.path}`;
  return async (c) => {
    c.env.outgoing.setHeader('x-request-id', randomUUID());
    const started = performance.now();
    const response = await next(c);
    const ms = performance.now() - started;
    const status = response === RESPONSE_ALREADY_SENT ? c.env.outgoing.statusCode : response.status;
    metrics.requestSeconds.observe({ route: label, status }, ms / 1000);

    const level = status >= 500 ? 'error' : route.frequent && status < 400 ? 'debug' : 'info';
    if (!log.isLevelEnabled(level)) return response;
    const fault = c.error instanceof Problem ? c.error.cause : c.error;
    const error = fault === undefined ? undefined : describeError(fault);
    log[level]({ requestId: requestIdOf(c), route: label, status, ms: Math.round(ms), error }, 'request');
    return response;
  };
}

/** Turns an error into an answer in the route's own form, and leaves it in `c.error` for the log. */
export function withErrorReplies(route: Route, next: Handler): Handler {
  return (c) =>
    next(c).catch((error) => {
      c.error = error;
      const reply = errorReplyOf(error, requestIdOf(c));
      return (
        route.refuse?.(c, reply) ??
        (route.page ? errorPage(c, reply) : problemResponse(reply, requestIdOf(c)))
      );
    });
}
