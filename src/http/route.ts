import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import type { z } from 'zod';
import type { Access, KeyScope } from '../contract/key.js';
import { nameProblem, Problem } from '../contract/problem.js';
import { orRefuse } from '../formats/items.js';
import type { Service } from '../service/service.js';
import type { BudgetName } from './body.js';
import type { ErrorReply } from './errors.js';
import type { SchemaName } from './schemas.js';

export type HttpEnv = { Bindings: HttpBindings; Variables: { form?: Record<string, string> } };
export type HttpContext = Context<HttpEnv>;

/** The scopes that give each permission. A public route asks for no key. */
export const PERMISSIONS = {
  public: null,
  post: ['ingest', 'admin'],
  pull: ['ingest', 'read', 'admin'],
  read: ['read', 'admin'],
  admin: ['admin'],
} as const satisfies Record<string, readonly KeyScope[] | null>;

export type Permission = keyof typeof PERMISSIONS;

export type RouteRequest<Query> = {
  c: HttpContext;
  service: Service;
  /** `signedIn`: the key came from the cookie that signing in sets. `keyless`: let in only for seeming local. */
  access: Access & { signedIn?: boolean; keyless?: boolean };
  query: Query;
  /** The path's `:agent`, which the caller may see. Empty where the path has none. */
  agent: string;
  /** The path's `:id`, likewise. */
  id: string;
  /** The body, inflated and within the limits. */
  readBody(): Promise<Buffer>;
};

/** Media types, each with the name of its schema if it has one. */
export type Content = Record<string, SchemaName | null>;

type Method = 'GET' | 'POST' | 'PATCH' | 'DELETE';

type Handling<Query> = {
  query?: z.ZodType<Query>;
  /** Programs call it all the time: success is logged only at level `debug`, and a body may be a whole batch. */
  frequent?: boolean;
  /** The budget that its body counts against. Default: `items` for a frequent route, else `small`. */
  budget?: BudgetName;
  /** Its body is a form, which is read into `c.get('form')` before any check, so that a refusal can hand it back. */
  keepsForm?: boolean;
  /** For errors of a form of its own. Where it gives nothing, the answer is a problem document or page. */
  refuse?(c: HttpContext, reply: ErrorReply): Response | undefined;
  handle(request: RouteRequest<Query>): Response | Promise<Response>;
};

type Documentation = {
  id: string;
  summary: string;
  body?: Content;
  responses: Record<number, [string, Content?]>;
};

export type Route = { method: Method; path: string; permission: Permission } & Handling<unknown> &
  ({ page: true } | ({ page?: false } & Documentation));

/** A route of the API. The handler's `query` is inferred from the schema. */
export function route<Query>(
  method: Method,
  path: string,
  permission: Permission,
  definition: Handling<Query> & Documentation,
): Route {
  return { method, path, permission, ...definition };
}

/** The same for a page, which the OpenAPI document leaves out. */
export function page<Query>(
  method: Method,
  path: string,
  permission: Permission,
  how: Handling<Query>,
): Route {
  return { page: true, method, path, permission, ...how };
}

export const NDJSON = 'application/x-ndjson';

export const json = (schema: SchemaName): Content => ({ 'application/json': schema });

// Reads the path and the query of a request.

/** Each is empty where the path has none. */
export function namesIn(c: HttpContext): { agent: string; id: string } {
  return { agent: nameIn(c, 'agent'), id: nameIn(c, 'id') };
}

function nameIn(c: HttpContext, parameter: string): string {
  const name = c.req.param(parameter);
  const problem = name === undefined ? null : nameProblem(name);
  if (problem) throw new Problem(400, `${parameter}: ${problem}`);
  return name ?? '';
}

/** Without the empty fields that a form also sends. */
export function givenQuery(c: HttpContext): Record<string, string> {
  return Object.fromEntries(Object.entries(c.req.query()).filter(([, value]) => value !== ''));
}

export function queryReader(schema: z.ZodType | undefined): (c: HttpContext) => unknown {
  // Most requests have no query, and are spared the parsing.
  const defaults = schema?.safeParse({});
  return (c) => {
    const result = c.req.url.includes('?') ? schema?.safeParse(givenQuery(c)) : defaults;
    return result && orRefuse(result, 400);
  };
}
