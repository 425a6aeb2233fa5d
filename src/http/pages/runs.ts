// The list of runs, one run, and labelling it.

import { z } from 'zod';
import { name, oneOf, text, verdict } from '../../contract/fields.js';
import { LIMITS } from '../../contract/limits.js';
import { runsPageQuery, wholeNumberText } from '../../contract/queries.js';
import { personsLabel } from '../../contract/rules/verdict.js';
import { LONGEST_NOTE, QUEUES } from '../../contract/run-views.js';
import { cut } from '../../contract/text.js';
import { orRefuse } from '../../formats/items.js';
import { drawFromQueues, queueSizes } from '../../service/runs/queues.js';
import { listRuns, showRun } from '../../service/runs/runs.js';
import { readLabels, reviewerOf, setVerdict } from '../../service/runs/verdicts.js';
import { readNames } from '../../store/queries/agents.js';
import { SEARCH_FIELD } from '../../web/filters.js';
import { type Confirmed, NOTICE_NAMES, type Notice, queuePage } from '../../web/labelling.js';
import { queuePath, runPath, runsPath, withQuery } from '../../web/paths.js';
import { LIST_FIELDS, runsPage } from '../../web/runs-page.js';
import { viewerOf } from '../access.js';
import { givenQuery, type HttpContext, page, type Route, type RouteRequest } from '../route.js';
import { offerFilters, offerSearch, wantsPage } from './refusals.js';

// The queues, and the forms that give a verdict and take it back. Every form ends in a redirect, so that
// Back and Reload never send one again.

const queueName = oneOf(QUEUES).optional();

/** `after` is the run that was just labelled, and `note` one that is typed but not stored. */
export const labellingQuery = z.object({
  queue: queueName,
  after: name.optional(),
  notice: oneOf(NOTICE_NAMES).optional(),
  note: text.optional(),
});

/** The reviewer's verdict on a run. It is read from the stored labels, so a page never confirms what is not there. */
export async function verdictOn(
  { service, access, agent }: RouteRequest<unknown>,
  id: string | undefined,
): Promise<Confirmed | undefined> {
  if (id === undefined || !viewerOf(access).mayLabel) return undefined;
  const labels = (await readLabels(service.database.queries, { agent, id })) ?? [];
  const label = personsLabel(labels, await reviewerOf(service, agent, access));
  return label && { agent, id, label, labels };
}

const queueRoutes = QUEUES.map((queue) =>
  page('GET', `/agents/:agent/${queue === 'audit' ? 'audit' : 'queue'}`, 'read', {
    query: labellingQuery,
    async handle(request) {
      const { c, service, access, agent, query } = request;
      const viewer = viewerOf(access);
      const next = await drawFromQueues(service, agent, queue === 'audit' ? [queue] : QUEUES);
      if (next && viewer.mayLabel)
        return c.redirect(withQuery(runPath(agent, next.id), { queue: next.queue, after: query.after }), 303);
      const [sizes, confirmed] = await Promise.all([
        queueSizes(service, agent),
        verdictOn(request, query.after),
      ]);
      return c.html(queuePage({ agent, queue, sizes, confirmed, viewer }));
    },
  }),
);

const formVerdict = z.preprocess((value) => (value === 'null' ? null : value), verdict);
const verdictForm = z.object({ correct: formVerdict, note: text.optional(), queue: queueName });
/** `on` is the run that the page showed, where the verdict to undo is that of the one before. */
const undoForm = z.object({ on: name.optional(), queue: queueName });

/** The run's page meets the same refusal, such as an ended sign-in, and explains it. A program gets the status. */
function backToRun(notice: Notice): Route['refuse'] {
  return (c: HttpContext) => {
    const { agent = '', id = '' } = c.req.param();
    const { queue, note } = c.get('form') ?? {};
    return wantsPage(c) ? c.redirect(withQuery(runPath(agent, id), { queue, notice, note }), 303) : undefined;
  };
}

export const labellingRoutes: Route[] = [
  ...queueRoutes,
  page('POST', '/agents/:agent/runs/:id/label', 'post', {
    keepsForm: true,
    refuse: backToRun('unsaved'),
    async handle({ c, service, access, agent, id }) {
      const { chosen, ...fields } = c.get('form') ?? {};
      const { correct, note, queue } = orRefuse(verdictForm.safeParse({ correct: chosen, ...fields }));
      const by = await reviewerOf(service, agent, access);
      await setVerdict(service, { agent, id }, by, { correct, note: note || undefined });
      return c.redirect(queue ? withQuery(queuePath(agent, queue), { after: id }) : runPath(agent, id), 303);
    },
  }),
  page('POST', '/agents/:agent/runs/:id/undo', 'post', {
    keepsForm: true,
    refuse: backToRun('kept'),
    async handle(request) {
      const { c, service, access, agent, id } = request;
      const { on, queue } = orRefuse(undoForm.safeParse(c.get('form') ?? {}));
      // Back can bring up a page as it was before its own run was labelled. Whoever presses Undo there means that run.
      if (on !== undefined && on !== id && (await verdictOn(request, on)))
        return c.redirect(withQuery(runPath(agent, on), { queue, notice: 'outdated' }), 303);
      const undone = await verdictOn(request, id);
      if (undone) await setVerdict(service, { agent, id }, await reviewerOf(service, agent, access), null);
      const { note } = undone?.label ?? {};
      const query = { queue, notice: 'undone', note: note && cut(note, LONGEST_NOTE) };
      return c.redirect(withQuery(runPath(agent, id), query), 303);
    },
  }),
];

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
