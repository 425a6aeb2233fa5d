import type { Label, RunEvent, RunFields } from '../contract/run.js';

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
  const { agent, id, fields, events, labels } = run;
  const identity = fields ? { agent, id } : { agent, id, labelsOnly: true };
  // Nearly every run is in memory and fits one line, which is much quicker to write whole.
  const whole =
    Array.isArray(events) &&
    Array.isArray(labels) &&
    JSON.stringify({ ...identity, ...fields, events: events.map(numbering()), labels });
  if (whole && whole.length <= LINE_CHARACTERS) yield `${whole}\n`;
  else yield* splitLines(run, JSON.stringify(identity).slice(1, -1));
}

async function* splitLines(run: ExportedRun, identity: string): AsyncGenerator<string> {
  const startLine = (): Line => ({ fields: [identity], events: [], labels: [] });
  let line = startLine();
  let characters = 0;
  for await (const [list, entry] of entriesOf(run)) {
    if (characters > 0 && characters + entry.length > LINE_CHARACTERS) {
      yield textOf(line);
      [line, characters] = [startLine(), 0];
    }
    line[list].push(entry);
    characters += entry.length;
  }
  yield textOf(line);
}

async function* entriesOf({ fields, events, labels }: ExportedRun): AsyncGenerator<[keyof Line, string]> {
  for (const [name, value] of Object.entries(fields ?? {}))
    yield ['fields', `"${name}":${JSON.stringify(value)}`];
  const numbered = numbering();
  for await (const event of events) yield ['events', JSON.stringify(numbered(event))];
  for await (const label of labels) yield ['labels', JSON.stringify(label)];
}

/** Gives each event in turn a `seq`. Inside a run, a missing one would default to the position, which could change the order. */
function numbering(): (event: RunEvent) => RunEvent {
  let seq = 0;
  return (event) => {
    seq = event.seq ?? seq + 1;
    return Object.assign({ seq, id: event.id }, event);
  };
}

function textOf({ fields, events, labels }: Line): string {
  return `{${fields.join(',')},"events":[${events.join(',')}],"labels":[${labels.join(',')}]}\n`;
}
