// Who may make this request?
import type { IncomingHttpHeaders } from 'node:http';
import { getCookie } from 'hono/cookie';
import { Problem } from '../contract/problem.js';
import type { Cached } from '../service/cache.js';
import type { Keyring } from '../service/keys.js';
import { holderOf } from '../service/runs/verdicts.js';
import type { Viewer } from '../web/layout.js';
import { seemsLocal } from './loopback.js';
import { type HttpContext, PERMISSIONS, type Permission, type Route, type RouteRequest } from './route.js';

type Access = RouteRequest<unknown>['access'];

/** Until a key is made: programs on this machine may post and pull without one, or anyone may do anything. */
export type Keyless = 'loopback' | 'anyone';

export const KEY_COOKIE = 'calibrant_key';

const EVERYTHING: Access = { scopes: ['admin'], agent: null };
const INGEST: Access = { scopes: ['ingest'], agent: null, keyless: true };
const NOTHING: Access = { scopes: [], agent: null };

export function allows(access: Access, permission: Permission): boolean {
  return PERMISSIONS[permission]?.some((scope) => access.scopes.includes(scope)) ?? true;
}

export function authorise(c: HttpContext, route: Route, keyring: Keyring, keyless: Keyless): Access {
  const { incoming } = c.env;
  const bearer = /^Bearer +(\S+)/i.exec(incoming.headers.authorization ?? '')?.[1];
  const takesCookie = bearer === undefined && (route.page || route.method === 'GET');
  const secret = takesCookie && incoming.headers.cookie ? getCookie(c, KEY_COOKIE) : bearer;
  const access = secret === undefined ? undefined : keyring.accessOf(secret);
  // A browser sends a bearer key for no one, but would lend another site its cookie or its place on loopback.
  if (bearer === undefined || !(access || keyring.inUse)) refuseOtherSites(route, incoming.headers);

  if (!keyring.inUse && keyless === 'anyone') return EVERYTHING;
  const scopes = PERMISSIONS[route.permission];
  if (scopes === null) return NOTHING;
  if (access) {
    if (allows(access, route.permission)) return takesCookie ? { ...access, signedIn: true } : access;
    throw new Problem(403, `this needs a key with the scope ${scopes.join(' or ')}`);
  }
  if (keyring.inUse) throw new Problem(401, secret === undefined ? NEEDS_KEY : UNKNOWN_KEY);
  // A proxy can make any caller look local, so being local never allows reading or erasing.
  if (route.page || !allows(INGEST, route.permission)) throw new Problem(401, NEEDS_LOCAL_KEY);
  if (!seemsLocal(incoming)) throw new Problem(401, NOT_LOCAL);
  return INGEST;
}

const NEEDS_KEY = 'this service needs a key: send "Authorization: Bearer <key>"';
const UNKNOWN_KEY = 'this key is unknown or revoked: make one with "calibrant keys create"';
const NEEDS_LOCAL_KEY =
  'this needs the local key, which is new at each start: run "calibrant keys local" as the user who started the service, and send what it prints as "Authorization: Bearer <key>"';
const NOT_LOCAL =
  'without a key, only programs on this machine are let in, at localhost, over HTTP/1.1 and through no proxy: run "calibrant keys create", and send what it prints as "Authorization: Bearer <key>"';

/** While the keys cannot be read, only the routes that need none answer: the process is still alive. */
export function keyringFor(route: Route, keys: Cached<Keyring>): Keyring | Promise<Keyring> {
  if (route.permission !== 'public') return keys.get();
  return Promise.resolve(keys.get()).catch(() => ({ inUse: true, accessOf: () => undefined }));
}

/** Browsers say where a request comes from, and a page cannot make them lie. Other programs say nothing. */
function refuseOtherSites(route: Route, headers: IncomingHttpHeaders): void {
  const { origin, host, 'sec-fetch-site': site } = headers;
  const fromElsewhere =
    site === undefined
      ? origin !== undefined && URL.parse(origin)?.host !== host
      : !['same-origin', 'none'].includes(`${site}`);
  const followsLink = route.method === 'GET' && headers['sec-fetch-dest'] === 'document';
  if (fromElsewhere && !followsLink)
    throw new Problem(403, 'a page on another site may not call this service without a key');
}

export function viewerOf(access: Access): Viewer {
  return { signedIn: access.signedIn, name: holderOf(access), mayLabel: allows(access, 'post') };
}
