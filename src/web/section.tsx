import type { Child } from 'hono/jsx';
import type { JSX } from 'hono/jsx/jsx-runtime';
import { shortened } from '../report/present/format.js';
import { type Cell, cellText } from '../report/present/table.js';
import type { Titled } from '../report/sections/sections.js';
import { Grid } from './parts.js';
import type { RunsLink } from './paths.js';

const LONGEST_CELL = 200;

/** Any section of a report, with its chart as it was `drawn`. With `runsOf`, a count of runs leads to those runs. */
export function SectionCard(props: { section: Titled; drawn?: Child; runsOf?: RunsLink }): JSX.Element {
  const { section, drawn, runsOf } = props;
  const { title, key, rows = [], notes = [] } = section;
  const show = (cell: Cell): Child => {
    const text = shortened(cellText(cell), LONGEST_CELL);
    return runsOf && cell instanceof Object ? <a href={runsOf(cell.filters)}>{text}</a> : text;
  };
  return (
    <section class={drawn ? 'card tall charted' : 'card tall'}>
      <h3>{title}</h3>
      {key && <p class="note">{key}</p>}
      {drawn}
      {rows.length > 0 && <Grid label={title} rows={rows} show={show} />}
      {notes.map((note) => (
        <p class="soft">{note}</p>
      ))}
    </section>
  );
}
