import type { Child } from 'hono/jsx';
import type { JSX } from 'hono/jsx/jsx-runtime';
import { shortened } from '../report/present/format.js';
import type { Section } from '../report/present/table.js';
import { Grid } from './parts.js';
import type { RunsLink } from './paths.js';

const LONGEST_CELL = 200;

/** Any section of a report. With `runsOf`, each row's count of runs leads to those runs. */
export function SectionCard({
  section,
  drawn,
  runsOf,
}: {
  section: Section;
  drawn?: Child;
  runsOf?: RunsLink;
}): JSX.Element {
  const { title, key, table: { head = [], rows = [], filters = [] } = {}, notes = [] } = section;
  const cells = rows.map((row, index) =>
    row.map((cell, column) => {
      const href = head[column] === 'runs' && filters[index] && runsOf?.(filters[index]);
      return href ? <a href={href}>{cell}</a> : shortened(cell, LONGEST_CELL);
    }),
  );
  return (
    <section class={drawn ? 'card tall charted' : 'card tall'}>
      <h3>{title}</h3>
      {key && <p class="note">{key}</p>}
      {drawn && <div class="chart">{drawn}</div>}
      {rows.length > 0 && <Grid label={title} head={head} rows={cells} />}
      {notes.map((note) => (
        <p class="soft">{note}</p>
      ))}
    </section>
  );
}
