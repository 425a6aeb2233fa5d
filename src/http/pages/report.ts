// The agents, and each one's report. A page with charts is loaded on first use, since Plot is slow to load
// and a service that only agents talk to never needs it.
import { z } from 'zod';
import { Problem } from '../../contract/problem.js';
import { compareQuery, reportQuery } from '../../contract/queries.js';
import { compareVersions, getReport, listAgents, requireKnown } from '../../service/agents.js';
import { readSettings } from '../../service/policies/current-policy.js';
import { listPolicies } from '../../service/policies/policies.js';
import { changeSettings } from '../../service/policies/settings.js';
import { settingIn } from '../../service/policies/settings-patch.js';
import { readNames } from '../../store/queries/agents.js';
import { agentsPage } from '../../web/agents-page.js';
import { COMPARE_FIELDS, comparePage } from '../../web/compare-page.js';
import { REPORT_FIELDS } from '../../web/filters.js';
import { agentPath, comparePath, withQuery } from '../../web/paths.js';
import { refusedSettingsPage, TYPED_SETTINGS } from '../../web/settings.js';
import { allows, viewerOf } from '../access.js';
import { givenQuery, page, type Route } from '../route.js';
import { publicUrl } from './prefix.js';
import { offerFilters } from './refusals.js';

const POLICIES_SHOWN = 20;

export const reportRoutes: Route[] = [
  page('GET', '/', 'read', {
    async handle({ c, service, access }) {
      const agents = [];
      for (const counts of await listAgents(service, access.agent, { asInReports: true })) {
        agents.push({ ...counts, policy: await service.policies.current(counts.agent) });
      }
      return c.html(agentsPage({ agents, origin: publicUrl(c), viewer: viewerOf(access) }));
    },
  }),
  page('GET', '/agents/:agent', 'read', {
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
  page('GET', '/agents/:agent/compare', 'read', {
    query: compareQuery.partial({ base: true, candidate: true }),
    refuse: offerFilters('Report', comparePath, COMPARE_FIELDS, [400, 404]),
    async handle({ c, service, access, agent, query: { base, candidate, ...filters } }) {
      await requireKnown(service, agent);
      const names = await readNames(service.database, agent);
      const asked = base && candidate ? { base, candidate, ...filters } : undefined;
      const comparison = asked && (await compareVersions(service, agent, asked));
      const viewer = viewerOf(access);
      return c.html(comparePage({ agent, names, filters: givenQuery(c), comparison, viewer }));
    },
  }),
  page('POST', '/agents/:agent/settings', 'admin', {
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
        const refused = { agent, shown, typed, filters };
        return c.html(refusedSettingsPage(refused, error.message, viewerOf(access)), 422);
      }
      return c.redirect(withQuery(agentPath(agent), { ...filters, saved: 'true' }), 303);
    },
  }),
];
