// The queues, and the forms that give a verdict and take it back.
import { z } from 'zod';
import { name, oneOf, text, time, verdict } from '../../contract/fields.js';
import { Problem } from '../../contract/problem.js';
import { QUEUES } from '../../contract/queues.js';
import { personsLabel } from '../../contract/rules/verdict.js';
import { describeRefusal, refusalOf } from '../../formats/items.js';
import { drawFromQueue, queueSizes } from '../../service/runs/queues.js';
import { giveVerdict, labellerName, readLabels, undoVerdict } from '../../service/runs/verdicts.js';
import type { Confirmed } from '../../web/labelling/confirmation.js';
import { queuePage } from '../../web/labelling/queue-page.js';
import { unsavedPage } from '../../web/labelling/unsaved-page.js';
import { QUEUE_PATHS, runPath, withQuery } from '../../web/paths.js';
import { signInPage } from '../../web/sign-in-page.js';
import { allows } from '../access.js';
import { givenQuery } from '../parameters.js';
import { type Route, type RouteRequest, route } from '../route.js';
import { refusedWith } from './refusals.js';

/** `after` and `at` name the run that was just labelled, and its label. */
export const labellingQuery = z.object({
  queue: z.preprocess((value) => (value === 'true' ? 'waiting' : value), oneOf(QUEUES)).optional(),
  after: name.optional(),
  at: time.optional(),
});

type LabellingQuery = z.output<typeof labellingQuery>;

/**
 * The verdict that the page offers to undo. It is read back from the stored labels, so a page never
 * confirms what is not there. Someone who went back to a run that they labelled is shown that run's.
 */
export async function confirmedIn(request: RouteRequest<LabellingQuery>): Promise<Confirmed | undefined> {
  const { service, access, agent, id, query } = request;
  if (!allows(access, 'post')) return undefined;
  const by = await labellerName(service, agent, access.name);
  async function verdictOn(run: string, at?: string): Promise<Confirmed | undefined> {
    const labels = (await readLabels(service.database.queries, { agent, id: run })) ?? [];
    const label = personsLabel(labels, by, at);
    return label && { agent, run, label, labels };
  }
  const { queue, after, at } = query;
  const onThisRun = queue && id !== '' ? await verdictOn(id) : undefined;
  return onThisRun ?? (after !== undefined && at !== undefined ? verdictOn(after, at) : undefined);
}

const queueRoutes = QUEUES.map((queue) =>
  route({
    page: true,
    method: 'GET',
    path: queue === 'audit' ? '/agents/:agent/audit' : '/agents/:agent/queue',
    permission: 'read',
    query: labellingQuery,
    async handle(request) {
      const { c, service, access, agent, query } = request;
      const mayLabel = allows(access, 'post');
      const next = await drawFromQueue(service, agent, queue);
      if (next !== undefined && mayLabel)
        return c.redirect(withQuery(runPath(agent, next), { ...query, queue }), 303);
      const [sizes, confirmed] = await Promise.all([queueSizes(service, agent), confirmedIn(request)]);
      return c.html(queuePage({ agent, queue, sizes, confirmed, mayLabel, signedIn: access.signedIn }));
    },
  }),
);

const verdictForm = z.object({
  correct: z.preprocess((value) => (value === 'null' ? null : value), verdict),
  note: text.transform((note) => note || undefined).optional(),
  shown: time.optional(),
});

export const labellingRoutes: Route[] = [
  ...queueRoutes,
  route({
    page: true,
    method: 'POST',
    path: '/agents/:agent/runs/:id/label',
    permission: 'post',
    query: labellingQuery,
    keepsForm: true,
    async handle({ c, service, access, agent, id, query: { queue } }) {
      const form = verdictForm.safeParse(c.get('form'));
      if (!form.success) throw new Problem(422, describeRefusal(refusalOf(form.error)));
      const { correct, note, shown } = form.data;
      const given = {
        correct,
        note,
        by: access.name ?? undefined,
        shown: shown ? Date.parse(shown) : Date.now(),
      };
      const at = await giveVerdict(service, { agent, id }, given);
      return c.redirect(
        withQuery(queue ? QUEUE_PATHS[queue](agent) : runPath(agent, id), { after: id, at }),
        303,
      );
    },
    refuse(c, reply) {
      const { agent = '', id = '' } = c.req.param();
      const form = c.get('form') ?? {};
      return refusedWith(unsavedPage({ ...reply, agent, run: id, queue: givenQuery(c).queue, form }), reply);
    },
  }),
  route({
    page: true,
    method: 'POST',
    path: '/agents/:agent/runs/:id/undo',
    permission: 'post',
    query: labellingQuery,
    async handle({ c, service, access, agent, id, query: { queue, at } }) {
      if (at === undefined) throw new Problem(400, 'at: give the time of the verdict to undo');
      await undoVerdict(service, { agent, id }, at, await labellerName(service, agent, access.name));
      // The browser sends the form on, and with it the note.
      return c.redirect(withQuery(runPath(agent, id), { queue }), 307);
    },
    refuse(c, reply) {
      if (reply.status !== 401) return undefined;
      const { agent = '', id = '' } = c.req.param();
      const next = withQuery(runPath(agent, id), { ...givenQuery(c), after: id });
      return refusedWith(
        signInPage({ next, error: 'The verdict was not undone. Sign in to try again.' }),
        reply,
      );
    },
  }),
];
