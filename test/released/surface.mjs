// Reduces an interface to a list of facts, so that a later one can be checked to hold them all.

const WORDING = new Set(['description', 'summary', 'info']);

/** One line for each route, parameter, field, type and allowed value of an OpenAPI document. */
export function factsOf(value, path = '') {
  if (typeof value !== 'object' || value === null) return [`${path} = ${value}`];
  if (Array.isArray(value)) {
    return value.flatMap((entry) =>
      factsOf(entry, `${path}[${entry?.in ? `${entry.in} ${entry.name}` : ''}]`),
    );
  }
  const namesFields = path.endsWith('/properties');
  const entries = Object.entries(value).filter(([key]) => namesFields || !WORDING.has(key));
  return [path, ...entries.flatMap(([key, inner]) => factsOf(inner, `${path}/${key}`))];
}

const POSTED = /^\/components\/schemas\/(Event|Run|Label|SettingsPatch)\//;

/** What would break a program written against `released`: a fact that is gone, or a new demand on what it posts. */
export function breaksOf(released, current) {
  const [before, now] = [new Set(factsOf(released)), new Set(factsOf(current))];
  // What a new optional field requires within itself, an old program never meets.
  const isDemand = (fact) =>
    POSTED.test(fact) && fact.includes('/required[]') && before.has(fact.split('/required[]')[0]);
  return [
    ...[...before].filter((fact) => !now.has(fact)).map((fact) => `gone: ${fact}`),
    ...[...now].filter((fact) => !before.has(fact) && isDemand(fact)).map((fact) => `new: ${fact}`),
  ];
}

/** Every command's flags and variables, as its help gives them. */
export async function flagsOf(helpOf, command = []) {
  const help = await helpOf(command);
  const [options, commands = ''] = help.split('\nCommands:\n');
  const own = [...options.matchAll(/^ {2}(--[\w-]+)|env:\s+(\w+)/gm)].map(([, flag, variable]) =>
    [...command, flag ?? variable].join(' '),
  );
  const names = [...commands.matchAll(/^ {2}(?!help)(\w+)/gm)].map(([, name]) => name);
  const inner = await Promise.all(names.map((name) => flagsOf(helpOf, [...command, name])));
  return [...own, ...inner.flat()];
}
