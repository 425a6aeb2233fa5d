// What a browser is shown when a request is refused.
import { getCookie } from 'hono/cookie';
import { type Field, SEARCH_FIELD } from '../../web/filters.js';
import { NOTICE_NAMES } from '../../web/labelling/verdict.js';
import type { Place } from '../../web/layout.js';
import { runsPath } from '../../web/paths.js';
import { problemPage, type Retry } from '../../web/problem-page.js';
import { signInPage } from '../../web/sign-in-page.js';
import { KEY_COOKIE } from '../access.js';
import { type ErrorReply, errorHeaders } from '../errors.js';
import { givenQuery } from '../parameters.js';
import type { HttpContext, Route } from '../route.js';

/** Someone without a key is asked for one, and then comes back to the page that they wanted. */
export function errorPage(c: HttpContext, reply: ErrorReply, retry?: Retry): Response {
  const { method, url = '/' } = c.env.incoming;
  const notice = NOTICE_NAMES.find((name) => name === c.req.query('notice'));
  const html =
    reply.status === 401
      ? signInPage({ next: method === 'GET' ? url : '/', notice })
      : problemPage({
          ...reply,
          retry,
          notice,
          viewer: { signedIn: getCookie(c, KEY_COOKIE) !== undefined },
        });
  return new Response(html, {
    status: reply.status,
    headers: errorHeaders(reply, 'text/html; charset=utf-8'),
  });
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
    return errorPage(c, reply, {
      place: { agent, tab },
      action: pathOf(agent),
      fields,
      filters: givenQuery(c),
    });
  };
}

/** For a page of one run: one that is not there can be searched for. */
export function offerSearch(c: HttpContext, reply: ErrorReply): Response | undefined {
  const { agent = '', id } = c.req.param();
  return [400, 404].includes(reply.status) ? errorPage(c, reply, searchOf(agent, id)) : undefined;
}

export function searchOf(agent: string, words?: string): Retry {
  return {
    place: { agent, tab: 'Runs' },
    action: runsPath(agent),
    fields: [SEARCH_FIELD],
    filters: { q: words },
  };
}
