// The pages for people. Those with charts are loaded on first use, since Plot is slow to load
// and a service that only agents talk to never needs it.
import { listAgents } from '../../service/agents.js';
import { agentsPage } from '../../web/agents-page.js';
import { type Route, route } from '../route.js';
import { labellingRoutes } from './labelling.js';
import { publicUrl } from './prefix.js';
import { reportRoutes } from './report.js';
import { runsRoutes } from './runs.js';
import { viewerOf } from './viewer.js';

export const pageRoutes: Route[] = [
  route({
    page: true,
    method: 'GET',
    path: '/',
    permission: 'read',
    async handle({ c, service, access }) {
      const agents = [];
      for (const counts of await listAgents(service, access.agent, { asInReports: true })) {
        agents.push({ ...counts, policy: await service.policies.current(counts.agent) });
      }
      return c.html(agentsPage({ agents, origin: publicUrl(c), viewer: viewerOf(access) }));
    },
  }),
  ...reportRoutes,
  ...runsRoutes,
  ...labellingRoutes,
];
