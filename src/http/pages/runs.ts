// The list of runs, and one run.
import { LIMITS } from '../../contract/limits.js';
import { runsPageQuery, wholeNumberText } from '../../contract/queries.js';
import { queueSizes } from '../../service/runs/queues.js';
import { listRuns } from '../../service/runs/runs.js';
import { showRun } from '../../service/runs/shown-run.js';
import { readNames } from '../../store/queries/names.js';
import { SEARCH_FIELD } from '../../web/filters.js';
import { LIST_FIELDS, runsPage } from '../../web/runs-page.js';
import { allows } from '../access.js';
import { givenQuery } from '../parameters.js';
import { type Route, route } from '../route.js';
import { confirmedIn, labellingQuery } from './labelling.js';
import { offerFilters, offerSearch } from './refusals.js';

/** A form that is posted to a run's page stores nothing. It brings back a note that was not saved, or was undone. */
const runRoutes = (['GET', 'POST'] as const).map((method) =>
  route({
    page: true,
    method,
    path: '/agents/:agent/runs/:id',
    permission: 'read',
    query: labellingQuery.extend({ from: wholeNumberText(1, LIMITS.runEvents).default(1) }),
    keepsForm: method === 'POST',
    refuse: offerSearch,
    async handle(request) {
      const { c, service, access, agent, id, query } = request;
      const mayLabel = allows(access, 'post');
      const queue = mayLabel ? query.queue : undefined;
      const [{ runPage }, shown, confirmed, inQueue] = await Promise.all([
        import('../../web/run-page.js'),
        showRun(service, agent, id),
        confirmedIn(request),
        queue && queueSizes(service, agent).then((sizes) => ({ queue, sizes })),
      ]);
      const form = mayLabel ? { shown: new Date().toISOString(), returned: c.get('form') } : undefined;
      return c.html(
        runPage({ ...shown, from: query.from, inQueue, confirmed, form, signedIn: access.signedIn }),
      );
    },
  }),
);

export const runsRoutes: Route[] = [
  route({
    page: true,
    method: 'GET',
    path: '/agents/:agent/runs',
    permission: 'read',
    query: runsPageQuery,
    refuse: offerFilters('Runs', [SEARCH_FIELD, ...LIST_FIELDS]),
    async handle({ c, service, access, agent, query }) {
      const [runs, names] = await Promise.all([
        listRuns(service, agent, { ...query, count: true }),
        readNames(service.database, agent),
      ]);
      const mayLabel = allows(access, 'post');
      return c.html(
        runsPage({ agent, ...runs, filters: givenQuery(c), names, mayLabel, signedIn: access.signedIn }),
      );
    },
  }),
  ...runRoutes,
];
