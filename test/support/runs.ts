/** Labelled runs whose confidence tells something: one in four is wrong, and those tend to score lower. */
export function labelledRuns(agent: string, count: number, fields: object = {}, prefix = 'r') {
  return Array.from({ length: count }, (_, index) => {
    const correct = index % 4 !== 0;
    const confidence = Math.round(((index * 37) % 50) + (correct ? 50 : 20)) / 100;
    const events = [
      { tool: 'grep', args: `symbol${index}`, hits: [`src/symbol${index}.ts`], confidence },
      { tool: 'read_file', target: correct ? `src/symbol${index}.ts` : 'notes.txt', confidence },
    ];
    return {
      agent,
      id: `${prefix}${index}`,
      goal: `Where is symbol${index}?`,
      confidence,
      events,
      correct,
      ...fields,
    };
  });
}

/** A run with no id gets a random one, and folds follow ids, so its fit and patterns would differ each time. */
export const withIds = (runs: object[]) => runs.map((run, index) => ({ id: `r${index}`, ...run }));

export const ndjson = (items: unknown[]): string => items.map((item) => `${JSON.stringify(item)}\n`).join('');

export const parseNdjson = (text: string) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
