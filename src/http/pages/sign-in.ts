// The cookie holds the key itself, so a sign-in works on every replica and ends when the key is revoked.
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { z } from 'zod';
import { listAgentsWithRuns } from '../../store/queries/agents.js';
import { agentPath } from '../../web/paths.js';
import { signInPage } from '../../web/problem-page.js';
import { allows, KEY_COOKIE } from '../access.js';
import { type HttpContext, page, type Route } from '../route.js';

/** A path of ours. A browser reads "//host" and "/\host" as another site. */
const OWN_PATH = /^\/(?![/\\])[!-~]*$/;

/** Given no path, a browser keeps a cookie for the folder that set it: our root, under any proxy's prefix. */
const UNDER_OUR_ROOT = { path: undefined };

function keepKey(c: HttpContext, secret: string): void {
  // TLS ends at a proxy, so only the browser knows whether there is any.
  const secure = c.req.header('origin')?.startsWith('https:') ?? false;
  setCookie(c, KEY_COOKIE, secret, { ...UNDER_OUR_ROOT, httpOnly: true, sameSite: 'Lax', secure });
}

export const signInRoutes: Route[] = [
  page('GET', '/sign-in', 'public', {
    query: z.object({ code: z.string().optional() }),
    async handle({ c, service, query: { code } }) {
      // A link's preview asks with HEAD, which must not use the link up.
      if (code === undefined || c.env.incoming.method === 'HEAD') return c.html(signInPage({ next: '/' }));
      const { localKey } = service;
      const error = 'That link was used before, or is over an hour old.';
      if (localKey.redeem(code)) keepKey(c, localKey.secret);
      else if (!(await service.keyring.get()).accessOf(getCookie(c, KEY_COOKIE) ?? ''))
        return c.html(signInPage({ next: '/', error }), 401);
      const [only, another] = await listAgentsWithRuns(service.database.queries);
      return c.redirect(only === undefined || another !== undefined ? '/' : agentPath(only), 303);
    },
  }),
  page('POST', '/sign-in', 'public', {
    async handle({ c, service, readBody }) {
      const form = new URLSearchParams((await readBody()).toString());
      const secret = form.get('key')?.trim() ?? '';
      const next = OWN_PATH.exec(form.get('next') ?? '')?.[0] ?? '/';
      const access = (await service.keyring.get()).accessOf(secret);
      if (access === undefined)
        return c.html(signInPage({ next, error: 'That key is unknown or revoked.' }), 401);
      if (!allows(access, 'read'))
        return c.html(signInPage({ next, error: 'That key lacks the scope "read".' }), 403);
      keepKey(c, secret);
      return c.redirect(next, 303);
    },
  }),
  page('POST', '/sign-out', 'public', {
    handle({ c }) {
      deleteCookie(c, KEY_COOKIE, UNDER_OUR_ROOT);
      return c.redirect('/', 303);
    },
  }),
];
