// The small pieces that pages are made of.
import type { Child, PropsWithChildren } from 'hono/jsx';
import type { JSX } from 'hono/jsx/jsx-runtime';
import { shortened } from '../report/present/format.js';
import { verdictText } from '../report/present/runs.js';
import { type Cell, cellText, columnsOf } from '../report/present/table.js';
import type { Titled } from '../report/sections/sections.js';
import type { RunsLink } from './paths.js';

export type Tone = 'good' | 'warn' | 'bad' | 'plain';

/** Each tone has a sign of its own, so that colour is never the only cue. */
const SIGNS: Record<Tone, string> = { good: '✓', warn: '!', bad: '✕', plain: '○' };

export function Badge({ tone, children }: PropsWithChildren<{ tone: Tone }>): JSX.Element {
  return (
    <span class={`badge ${tone}`}>
      <span aria-hidden="true">{SIGNS[tone]}</span> {children}
    </span>
  );
}

const TONES: Partial<Record<string, Tone>> = {
  certified: 'good',
  estimated: 'good',
  better: 'good',
  inherited: 'warn',
  change: 'warn',
  growing: 'warn',
  withdrawn: 'bad',
  worse: 'bad',
  alert: 'bad',
};

/** A gate's status, a comparison's verdict or the like, in the tone that it has on every page. */
export function Status({ word }: { word: string }): JSX.Element {
  return <Badge tone={TONES[word] ?? 'plain'}>{word}</Badge>;
}

export function Verdict(run: Parameters<typeof verdictText>[0]): JSX.Element {
  return (
    <Badge tone={run.correct === null ? 'plain' : run.correct ? 'good' : 'bad'}>{verdictText(run)}</Badge>
  );
}

export function Tabs(props: { label: string; links: Record<string, string>; current?: string }): JSX.Element {
  return (
    <nav class="tabs" aria-label={props.label}>
      {Object.entries(props.links).map(([title, href]) => (
        <a href={href} aria-current={title === props.current ? 'page' : undefined}>
          {title}
        </a>
      ))}
    </nav>
  );
}

type GridProps<Cell> = { label: string; rows: Record<string, Cell>[]; show?: (cell: Cell) => Child };

/** A table that scrolls by itself where it is too wide. A row has its cells by their titles, and the first names it. */
export function Grid<Cell>({ label, rows, show = (cell) => cell as Child }: GridProps<Cell>): JSX.Element {
  const head = columnsOf(rows);
  const cellOf = (cell: Cell, column: number): JSX.Element =>
    column === 0 ? <th scope="row">{show(cell)}</th> : <td>{show(cell)}</td>;
  return (
    <section class="scroll" tabindex={0} aria-label={label}>
      <table>
        <thead>
          <tr>
            {head.map((title) => (
              <th scope="col">{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>{head.map((title) => row[title] as Cell).map(cellOf)}</tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

export function Empty({ title, children }: PropsWithChildren<{ title: string }>): JSX.Element {
  return (
    <div class="card empty">
      <h3>{title}</h3>
      <p class="note">{children}</p>
    </div>
  );
}

/** Fields that a form passes on unchanged. */
export function Hidden({ fields }: { fields: Readonly<Record<string, string | undefined>> }): JSX.Element {
  return (
    <>
      {Object.entries(fields).map(
        ([name, value]) => value !== undefined && <input type="hidden" name={name} value={value} />,
      )}
    </>
  );
}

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
