// The list of runs, and one run.
import { LIMITS } from '../../contract/limits.js';
import { runsPageQuery, wholeNumberText } from '../../contract/queries.js';
import { queueSizes } from '../../service/runs/queues.js';
import { listRuns, showRun } from '../../service/runs/runs.js';
import { readNames } from '../../store/queries/names.js';
import { SEARCH_FIELD } from '../../web/filters.js';
import { runsPath } from '../../web/paths.js';
import { LIST_FIELDS, runsPage } from '../../web/runs-page.js';
import { viewerOf } from '../access.js';
import { givenQuery, page, type Route } from '../route.js';
import { labellingQuery, verdictOn } from './labelling.js';
import { offerFilters, offerSearch } from './refusals.js';

export const runsRoutes: Route[] = [
  page('GET', '/agents/:agent/runs', 'read', {
    query: runsPageQuery,
    refuse: offerFilters('Runs', runsPath, [SEARCH_FIELD, ...LIST_FIELDS]),
    async handle({ c, service, access, agent, query }) {
      const [runs, names] = await Promise.all([
        listRuns(service, agent, { ...query, count: true, byDecidingScore: true }),
        readNames(service.database, agent),
      ]);
      return c.html(runsPage({ agent, ...runs, filters: givenQuery(c), names, viewer: viewerOf(access) }));
    },
  }),
  page('GET', '/agents/:agent/runs/:id', 'read', {
    query: labellingQuery.extend({ from: wholeNumberText(1, LIMITS.runEvents).default(1) }),
    refuse: offerSearch,
    async handle(request) {
      const { c, service, access, agent, id } = request;
      const { after, from, notice, note } = request.query;
      const viewer = viewerOf(access);
      const queue = viewer.mayLabel ? request.query.queue : undefined;
      const [{ runPage }, shown, own, previous, inQueue] = await Promise.all([
        import('../../web/run-page.js'),
        showRun(service, agent, id),
        verdictOn(request, id),
        verdictOn(request, after),
        queue && queueSizes(service, agent).then((sizes) => ({ queue, sizes })),
      ]);
      return c.html(runPage({ ...shown, from, inQueue, own, previous, notice, note, viewer }));
    },
  }),
];
