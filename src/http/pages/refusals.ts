// What a browser is shown when a request is refused.

import { unescape as decodeLeniently } from 'node:querystring';
import { getCookie } from 'hono/cookie';
import { Problem } from '../../contract/problem.js';
import { type Field, SEARCH_FIELD } from '../../web/filters.js';
import { NOTICE_NAMES } from '../../web/labelling.js';
import type { Place } from '../../web/layout.js';
import { runsPath } from '../../web/paths.js';
import { problemPage, type Retry, signInPage } from '../../web/problem-page.js';
import { KEY_COOKIE } from '../access.js';
import { type ErrorReply, errorResponse } from '../errors.js';
import { givenQuery, type HttpContext, page, type Route } from '../route.js';

/** Someone without a key is asked for one, and then comes back to the page that they wanted. */
export function errorPage(c: HttpContext, reply: ErrorReply, retry?: Retry): Response {
  const { method, url = '/' } = c.env.incoming;
  const notice = NOTICE_NAMES.find((name) => name === c.req.query('notice'));
  const viewer = { signedIn: getCookie(c, KEY_COOKIE) !== undefined };
  const html =
    reply.status === 401
      ? signInPage({ next: method === 'GET' ? url : '/', notice })
      : problemPage({ ...reply, retry, notice, viewer });
  return errorResponse(reply, 'text/html; charset=utf-8', html);
}

/** For a page with filters: a value that is refused is shown in its form, where it can be mended. */
export function offerFilters(
  tab: Place['tab'],
  pathOf: (agent: string) => string,
  fields: Field[],
  statuses = [400],
): Route['refuse'] {
  return (c, reply) => {
    if (!statuses.includes(reply.status)) return undefined;
    const agent = c.req.param('agent') ?? '';
    const retry = { place: { agent, tab }, action: pathOf(agent), fields, filters: givenQuery(c) };
    return errorPage(c, reply, retry);
  };
}

/** For a page of one run: one that is not there can be searched for. */
export function offerSearch(c: HttpContext, reply: ErrorReply): Response | undefined {
  const { agent = '', id } = c.req.param();
  return [400, 404].includes(reply.status) ? errorPage(c, reply, searchOf(agent, id)) : undefined;
}

function searchOf(agent: string, q?: string): Retry {
  return { place: { agent, tab: 'Runs' }, action: runsPath(agent), fields: [SEARCH_FIELD], filters: { q } };
}

/** A person typed this address. Programs, and anyone who asks the API, get a problem document. */
export function wantsPage(c: HttpContext): boolean {
  return !c.req.path.startsWith('/v1/') && (c.req.header('accept')?.includes('text/html') ?? false);
}

/** Stands in where no route matches what a browser asked for. */
export const unknownPage = page('GET', '(none)', 'public', {
  handle() {
    throw new Problem(404, 'there is no page at this address');
  },
  refuse(c, reply) {
    const agent = /^\/agents\/([^/]+)/.exec(new URL(c.req.url).pathname)?.[1];
    return agent === undefined ? undefined : errorPage(c, reply, searchOf(decodeLeniently(agent)));
  },
});
