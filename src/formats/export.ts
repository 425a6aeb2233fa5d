import type { RunEvent } from '../contract/event.js';
import type { StoredRun } from '../contract/run.js';

/** Far enough under a request's limit that any line can be posted back. */
const LINE_CHARACTERS = 1_000_000;

/** A run as NDJSON that `/v1/runs` takes back whole. A large one spans lines, which merge. */
export function* exportLines(run: StoredRun, waiting: boolean): Generator<string> {
  const { agent, id, events, labels, ...fields } = run;
  const identity = waiting ? { agent, id, labelsOnly: true } : { agent, id };
  const entries = [
    ...withSeq(events).map((event) => ['events', JSON.stringify(event)] as const),
    ...labels.map((label) => ['labels', JSON.stringify(label)] as const),
  ];

  let line = startLine(waiting ? identity : { ...identity, ...fields });
  for (const [list, entry] of entries) {
    if (line.characters + entry.length > LINE_CHARACTERS) {
      yield endLine(line);
      line = startLine(identity);
    }
    line[list].push(entry);
    line.characters += entry.length;
  }
  yield endLine(line);
}

type Line = { head: string; events: string[]; labels: string[]; characters: number };

function startLine(fields: object): Line {
  const head = JSON.stringify(fields).slice(0, -1);
  return { head, events: [], labels: [], characters: head.length };
}

function endLine({ head, events, labels }: Line): string {
  return `${head},"events":[${events.join(',')}],"labels":[${labels.join(',')}]}\n`;
}

/** Inside a run, a missing `seq` would default to the position, which could change the order. */
function withSeq(events: RunEvent[]): RunEvent[] {
  let seq = 0;
  return events.map(({ id, ...event }) => {
    seq = event.seq ?? seq + 1;
    return { seq, id, ...event };
  });
}
