import { z } from 'zod';
import { Problem } from '../../contract/problem.js';
import { compareQuery, reportQuery } from '../../contract/queries.js';
import { requireKnown } from '../../service/agents.js';
import { readSettings } from '../../service/policies/current-policy.js';
import { listPolicies } from '../../service/policies/policies.js';
import { changeSettings } from '../../service/policies/settings.js';
import { settingIn } from '../../service/policies/settings-patch.js';
import { compareVersions, getReport } from '../../service/runs/report.js';
import { readNames } from '../../store/queries/names.js';
import { COMPARE_FIELDS, comparePage } from '../../web/compare-page.js';
import { REPORT_FIELDS } from '../../web/filters.js';
import { agentPath, comparePath, withQuery } from '../../web/paths.js';
import { refusedSettingsPage, TYPED_SETTINGS } from '../../web/settings.js';
import { allows } from '../access.js';
import { givenQuery } from '../parameters.js';
import { type Route, route } from '../route.js';
import { offerFilters } from './refusals.js';
import { viewerOf } from './viewer.js';

const POLICIES_SHOWN = 20;

export const reportRoutes: Route[] = [
  route({
    page: true,
    method: 'GET',
    path: '/agents/:agent',
    permission: 'read',
    query: reportQuery.extend({ saved: z.string().optional() }),
    refuse: offerFilters('Report', agentPath, REPORT_FIELDS),
    async handle({ c, service, access, agent, query: { saved, ...query } }) {
      const [{ agentPage }, report, policy, { policies: history }, names, settings] = await Promise.all([
        import('../../web/agent-page.js'),
        getReport(service, agent, query),
        service.policies.current(agent, query.version),
        listPolicies(service, agent, { limit: POLICIES_SHOWN }),
        readNames(service.database, agent),
        allows(access, 'admin') ? readSettings(service.database.queries, agent) : undefined,
      ]);
      const filters = { ...givenQuery(c), saved: undefined };
      const viewer = viewerOf(access);
      return c.html(
        agentPage({ report, policy, history, names, settings, saved: saved !== undefined, filters, viewer }),
      );
    },
  }),
  route({
    page: true,
    method: 'GET',
    path: '/agents/:agent/compare',
    permission: 'read',
    query: compareQuery.partial({ base: true, candidate: true }),
    refuse: offerFilters('Report', comparePath, COMPARE_FIELDS, [400, 404]),
    async handle({ c, service, access, agent, query: { base, candidate, ...filters } }) {
      await requireKnown(service, agent);
      const names = await readNames(service.database, agent);
      const comparison =
        base && candidate
          ? await compareVersions(service, agent, { base, candidate, ...filters })
          : undefined;
      return c.html(
        comparePage({ agent, names, filters: givenQuery(c), comparison, viewer: viewerOf(access) }),
      );
    },
  }),
  route({
    page: true,
    method: 'POST',
    path: '/agents/:agent/settings',
    permission: 'admin',
    async handle({ c, service, access, agent, readBody }) {
      const form = new URLSearchParams((await readBody()).toString());
      const shown = Object.fromEntries(new URLSearchParams(form.get('shown') ?? ''));
      const names = [...Object.keys(TYPED_SETTINGS), 'gatesByIntent'];
      const typed = Object.fromEntries(names.map((name) => [name, form.get(name)?.trim() ?? '']));
      // Someone else may have changed the others since the form was shown.
      const changed = Object.entries(typed).filter(([name, text]) => text !== (shown[name] ?? ''));
      const patch = changed.map(([name, text]) => [name, text === '' ? null : settingIn(text)]);
      const filters = givenQuery(c);
      try {
        await changeSettings(service, agent, Object.fromEntries(patch));
      } catch (error) {
        if (!(error instanceof Problem && error.status === 422)) throw error;
        return c.html(
          refusedSettingsPage({ agent, shown, typed, filters }, error.message, viewerOf(access)),
          422,
        );
      }
      return c.redirect(withQuery(agentPath(agent), { ...filters, saved: 'true' }), 303);
    },
  }),
];
