import type { RunEvent } from '../contract/event.js';
import type { Label } from '../contract/label.js';
import type { RunFields } from '../contract/run.js';

type ExportedRun = {
  agent: string;
  id: string;
  /** Null while only labels have arrived. */
  fields: RunFields | null;
  events: Iterable<RunEvent> | AsyncIterable<RunEvent>;
  labels: Iterable<Label> | AsyncIterable<Label>;
};

type Line = { fields: string[]; events: string[]; labels: string[] };

/** Far enough under a request's limits that any line can be posted back. */
const LINE_CHARACTERS = 1_000_000;

/** A run as NDJSON that `/v1/runs` takes back whole. A large one spans lines, which merge. */
export async function* exportLines(run: ExportedRun): AsyncGenerator<string> {
  const { agent, id } = run;
  const identity = JSON.stringify(run.fields ? { agent, id } : { agent, id, labelsOnly: true }).slice(1, -1);
  const startLine = (): Line => ({ fields: [identity], events: [], labels: [] });
  let line = startLine();
  let characters = 0;
  for await (const [list, entries] of entriesOf(run)) {
    for (const entry of entries) {
      if (characters > 0 && characters + entry.length > LINE_CHARACTERS) {
        yield textOf(line);
        [line, characters] = [startLine(), 0];
      }
      line[list].push(entry);
      characters += entry.length;
    }
  }
  yield textOf(line);
}

async function* entriesOf({ fields, events, labels }: ExportedRun): AsyncGenerator<[keyof Line, string[]]> {
  yield ['fields', Object.entries(fields ?? {}).map(([name, value]) => `"${name}":${JSON.stringify(value)}`)];
  // Inside a run, a missing `seq` would default to the position, which could change the order.
  let seq = 0;
  const numbered = (event: RunEvent): string => {
    seq = event.seq ?? seq + 1;
    return JSON.stringify(Object.assign({ seq, id: event.id }, event));
  };
  for await (const some of inLists(events)) yield ['events', some.map(numbered)];
  for await (const some of inLists(labels)) yield ['labels', some.map((label) => JSON.stringify(label))];
}

/** What is in memory comes all at once, since waiting for each value would cost more than writing it. */
async function* inLists<Value>(values: Iterable<Value> | AsyncIterable<Value>): AsyncGenerator<Value[]> {
  if (Symbol.iterator in values) yield [...values];
  else for await (const value of values) yield [value];
}

function textOf({ fields, events, labels }: Line): string {
  return `{${fields.join(',')},"events":[${events.join(',')}],"labels":[${labels.join(',')}]}\n`;
}
