import type { Assessment } from '../../src/contract/assessment.js';
import type { Report } from '../../src/contract/report.js';
import type { PostedEvent, PostedRun } from '../../src/contract/run.js';
import type { Thresholds } from '../../src/contract/thresholds.js';
import { agentPath, useService } from '../support/service.js';

type StoryRun = Omit<PostedRun, 'agent'>;

/** Starts a service for the calling test file, and gives a way to speak to it as any agent. */
export function useAgents() {
  const service = useService();

  return (agent: string) => {
    const query = `agent=${encodeURIComponent(agent)}`;
    const postAndAssess = async (path: string, item: unknown): Promise<Assessment> =>
      (await service.post(`${path}?${query}&assess=true`, item)).assessments[0];
    return {
      /** Asks about a run, and stores nothing. */
      assess: (run: StoryRun): Promise<Assessment> => service.post('/v1/assess', { agent, ...run }),
      postRun: (run: StoryRun) => postAndAssess('/v1/runs', run),
      postCall: (run: string, event: PostedEvent) => postAndAssess('/v1/events', { run, ...event }),
      postRuns: (runs: StoryRun[]) => service.post(`/v1/runs?${query}`, runs),
      postLabels: (labels: object[]) => service.post(`/v1/labels?${query}`, labels),
      storedRun: (id: string) => service.get(agentPath(agent, `runs/${id}`)),
      mute: (...mutedFindings: string[]) => service.patch(agentPath(agent, 'settings'), { mutedFindings }),
      report: (): Promise<Report> => service.get(agentPath(agent, 'report')),
      async fitThresholds(): Promise<Thresholds> {
        await service.post(agentPath(agent, 'fit'));
        return service.get(agentPath(agent, 'thresholds'));
      },
    };
  };
}

export function codesOf({ findings }: { findings: { code: string }[] }): string[] {
  return findings.map(({ code }) => code);
}

export function findingIn<Found extends { code: string }>(
  { findings }: { findings: Found[] },
  code: Found['code'],
): Found | undefined {
  return findings.find((finding) => finding.code === code);
}
