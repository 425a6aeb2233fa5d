import { Hono } from 'hono';
import { Problem } from '../contract/problem.js';
import { requireAgent } from '../service/keys.js';
import { storedId } from '../service/runs/runs.js';
import type { Service } from '../service/service.js';
import { authorise, type Keyless, keyringFor } from './access.js';
import { type BodyBudget, createBodyBudgets, withBody } from './body.js';
import { type Handler, withErrorReplies, withTelemetry } from './middleware.js';
import { withPathPrefix } from './pages/prefix.js';
import { PAGE_HEADERS } from './pages/protect.js';
import { unknownPage, wantsPage } from './pages/refusals.js';
import { type HttpContext, type HttpEnv, namesIn, queryReader, type Route, route } from './route.js';
import { ROUTES } from './routes.js';

type App = Hono<HttpEnv>;

export function createApp(service: Service, keyless: Keyless): App {
  const app: App = new Hono();
  const budgets = createBodyBudgets();

  function handlerOf(route: Route): Handler {
    const budget = budgets[route.budget ?? (route.frequent ? 'items' : 'small')];
    const reply = withErrorReplies(route, callRoute(service, keyless, route, budget));
    return withTelemetry(service, route, route.page ? withPathPrefix(reply) : reply);
  }

  for (const route of ROUTES) app.on(route.method, route.path, handlerOf(route));
  const [noRoute, noPage] = [handlerOf(unknownRoute(app)), handlerOf(unknownPage)];
  app.notFound((c) => (wantsPage(c) ? noPage(c) : noRoute(c)));
  return app;
}

/** Checks who asks and what for, and hands the request to the route. */
function callRoute(service: Service, keyless: Keyless, route: Route, budget: BodyBudget): Handler {
  const readQuery = queryReader(route.query);
  return (c) =>
    withBody(c.env.incoming, budget, async (readBody) => {
      if (route.page) c.env.outgoing.setHeaders(PAGE_HEADERS);
      if (route.keepsForm) c.set('form', Object.fromEntries(new URLSearchParams(`${await readBody()}`)));
      const access = authorise(c, route, await keyringFor(route, service.keyring), keyless);
      const { agent, id: posted } = namesIn(c);
      if (agent !== '') requireAgent(access.agent, agent);
      // Erasing looks for every form of the id by itself.
      const id = posted && route.method !== 'DELETE' ? await storedId(service, agent, posted) : posted;
      return route.handle({ c, service, access, query: readQuery(c), agent, id, readBody });
    });
}

/** Stands in where no route matches, so that a 404 is logged and counted like any other answer. */
function unknownRoute({ router }: App): Route {
  const methods = [...new Set(ROUTES.map(({ method }) => method))];
  const refuse = ({ c }: { c: HttpContext }): never => {
    const allowed = methods.filter((method) => router.match(method, c.req.path)[0].length > 0).join(', ');
    if (allowed === '') {
      throw new Problem(
        404,
        'there is no such route: /openapi.json lists them, and names in a path are percent-encoded',
      );
    }
    c.env.outgoing.setHeader('allow', allowed);
    throw new Problem(405, `this route takes ${allowed}`);
  };
  return route('GET', '(none)', 'public', { id: '', summary: '', responses: {}, handle: refuse });
}
