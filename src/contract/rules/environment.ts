// Which of an agent's environments its gates, its default release and its default report rest on.

/** That of a run which names none. */
export const DEFAULT_ENVIRONMENT = 'production';

/** A group of runs, or one run. */
type Counted = { environment?: string | undefined; runs?: number };

/** The main environment in each of its spellings, and the others that may lend it runs. Tests are in neither. */
export type Environments = { main: string[]; others: string[] };

/** `setting` is the agent's `environment`. Without it, production is the main one, or else the commonest. */
export function environmentsOf(groups: readonly Counted[], setting: string | null): Environments {
  const counts = new Map<string, number>();
  for (const { environment = DEFAULT_ENVIRONMENT, runs = 1 } of groups)
    counts.set(environment, (counts.get(environment) ?? 0) + runs);
  const names = [...counts]
    .sort(([name, a], [other, b]) => b - a || (name < other ? -1 : 1))
    .map(([name]) => name)
    .filter((name) => !/^test$/i.test(name));
  const production = names.filter((name) => /^prod(uction)?$/i.test(name)).sort();
  const usual = production.length > 0 ? production : [names[0] ?? DEFAULT_ENVIRONMENT];
  const main = setting === null ? usual : [setting];
  return { main, others: names.filter((name) => !main.includes(name)) };
}

export function isIn(
  environments: readonly string[],
  { environment = DEFAULT_ENVIRONMENT }: Counted,
): boolean {
  return environments.includes(environment);
}

/** Those that a report is of, which are the main ones unless it asks for another, and the rest. */
export function shownAmong(
  { main, others }: Environments,
  asked: string | undefined,
): { shown: string[]; others: string[] } {
  const shown = asked === undefined ? main : [asked];
  return { shown, others: [...main, ...others].filter((name) => !shown.includes(name)) };
}
