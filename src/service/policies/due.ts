// Which of an agent's releases are due for a fit. Only counts decide that, never results.

import { isDeepStrictEqual } from 'node:util';
import { sum } from 'simple-statistics';
import { FITTED_SETTINGS } from '../../contract/defaults.js';
import type { Policy } from '../../contract/policy.js';
import { environmentsOf, isIn } from '../../contract/rules/environment.js';
import type { Settings } from '../../contract/settings.js';
import { someGateIs } from '../../decision/gates.js';
import { auditOf, refutes } from '../../fitting/audit.js';
import { FEWEST_FOR_DEFAULT } from '../../fitting/defaults.js';
import { RUNS_TO_STAND_ALONE } from '../../fitting/windows.js';
import { SCORER_REVISION } from '../../scoring/revision.js';
import type { Queries } from '../../store/database.js';
import { groupRuns, type RunGroup, readNewestVersion } from '../../store/queries/agents.js';
import { KEPT, type PolicyHead } from '../../store/queries/policies.js';
import { readPolicyFor, readSettings } from './current-policy.js';

/** What a policy must rest on to be up to date. */
type Premises = { settings: Settings; environments: string[]; judgeRefuted: boolean };

/** `live` is the release that is served by default. `groups` hold the main environment's runs. */
type Survey = Premises & { live: string | null; groups: RunGroup[] };

export async function surveyOf(queries: Queries, agent: string): Promise<Survey> {
  const [settings, all] = await Promise.all([readSettings(queries, agent), groupRuns(queries, agent)]);
  const { main: environments } = environmentsOf(all, settings.environment);
  const live = await readNewestVersion(queries, agent, environments);
  const groups = all.filter((group) => isIn(environments, group));
  return { settings, environments, judgeRefuted: refutes(auditOf(all)), live, groups };
}

export function isOutdated(policy: Policy, { settings, environments, judgeRefuted }: Premises): boolean {
  return (
    policy.scorer !== SCORER_REVISION ||
    (policy.judgeRefuted ?? false) !== judgeRefuted ||
    !isDeepStrictEqual(policy.environments, environments) ||
    FITTED_SETTINGS.some((name) => !isDeepStrictEqual(policy.settings[name], settings[name]))
  );
}

/** Whether the policy that a release is served is outdated, or is another's though the release has labels. */
export function misfits(policy: Policy, version: string | null, survey: Survey): boolean {
  const hasLabels = survey.groups.some((group) => group.version === version && group.correct !== null);
  return isOutdated(policy, survey) || (hasLabels && policy.version !== version);
}

/**
 * The live release comes first. A release that has had no run since that one began is retired, and is fitted
 * again only for new labels. The history keeps no policy for any but the newest releases, so they get none.
 */
export async function dueReleases(
  queries: Queries,
  agent: string,
  heads: PolicyHead[],
): Promise<(string | null)[]> {
  const survey = await surveyOf(queries, agent);
  const { live, environments, settings } = survey;
  const newestFirst = survey.groups.toSorted((a, b) => b.to.localeCompare(a.to));
  const groupsOf = (version: string | null): RunGroup[] =>
    newestFirst.filter((group) => group.version === version);
  const [liveFrom = ''] = groupsOf(live)
    .map(({ from }) => from)
    .sort();
  const versions = [...new Set([live, ...newestFirst.map(({ version }) => version)])].slice(0, KEPT.releases);

  const due: (string | null)[] = [];
  let liveBorrows = false;
  for (const version of versions) {
    const groups = groupsOf(version);
    const isInUse = version === live || (groups[0]?.to ?? '') > liveFrom;
    const policy = isInUse
      ? await readPolicyFor(queries, agent, heads, { version, environments })
      : undefined;
    // Unlabelled runs move a default threshold, and may withdraw a certified one.
    const readsRuns = settings.defaultRecovery === null || (policy && someGateIs(policy.gates, 'certified'));
    const hasNews = isInUse && readsRuns && runsHaveGrown(groups, policy?.fittedAt);
    if (labelsHaveGrown(groups) || hasNews || (policy && misfits(policy, version, survey))) due.push(version);
    if (version === live)
      liveBorrows = sum(groups.map(({ trusted, runs }) => (trusted ? runs : 0))) < RUNS_TO_STAND_ALONE;
  }
  // It rests on the other releases' runs too, so their new labels are news to it.
  return liveBorrows && due.length > 0 ? [...new Set([live, ...due])] : due;
}

function totalsOf(groups: readonly RunGroup[]): Pick<RunGroup, 'runs' | 'sinceFit'> {
  return { runs: sum(groups.map(({ runs }) => runs)), sinceFit: sum(groups.map(({ sinceFit }) => sinceFit)) };
}

/** By a twentieth, and at least every 500 so that drift is seen in good time. An audit counts apart from the judge's many labels. */
function labelsHaveGrown(groups: readonly RunGroup[]): boolean {
  return [true, false].some((isTrusted) => {
    const { runs, sinceFit } = totalsOf(
      groups.filter(({ correct, trusted }) => correct !== null && trusted === isTrusted),
    );
    return sinceFit >= Math.max(1, Math.min(500, Math.floor(runs / 20)));
  });
}

const DAY_MS = 24 * 60 * 60_000;

/** To enough for a default threshold, and after that by a quarter, or for a day. */
function runsHaveGrown(groups: readonly RunGroup[], fittedAt: string | null | undefined): boolean {
  const { runs, sinceFit } = totalsOf(groups);
  if (runs - sinceFit < FEWEST_FOR_DEFAULT) return runs >= FEWEST_FOR_DEFAULT;
  const isStale = Date.now() - Date.parse(fittedAt ?? '') > DAY_MS;
  return sinceFit >= FEWEST_FOR_DEFAULT && (isStale || sinceFit >= runs / 5);
}
