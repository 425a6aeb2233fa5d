// The small pieces that pages are made of.
import type { Child, PropsWithChildren } from 'hono/jsx';
import type { JSX } from 'hono/jsx/jsx-runtime';
import { shortened } from '../report/present/format.js';
import type { Table } from '../report/present/tables.js';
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

const STATUS_TONES = new Map<string, Tone>([
  ['certified', 'good'],
  ['estimated', 'good'],
  ['inherited', 'warn'],
  ['withdrawn', 'bad'],
]);

function toneOf(status: string): Tone {
  return STATUS_TONES.get(status) ?? 'plain';
}

export function GateStatus({ status }: { status: string }): JSX.Element {
  return <Badge tone={toneOf(status)}>{status}</Badge>;
}

export function Verdict({
  correct,
  undecided,
}: {
  correct: boolean | null;
  undecided?: boolean | undefined;
}): JSX.Element {
  if (correct === null) return <Badge tone="plain">{undecided ? 'could not tell' : 'no label'}</Badge>;
  return correct ? <Badge tone="good">correct</Badge> : <Badge tone="bad">wrong</Badge>;
}

/** A finding's code in words, beside the code itself, which is what docs and settings go by. */
export function FindingTitle({ code }: { code: string }): JSX.Element {
  return (
    <div class="row spread">
      <h3>{code.replaceAll('_', ' ').replace(/^./, (letter) => letter.toUpperCase())}</h3>
      <code class="soft">{code}</code>
    </div>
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

/** A titled card, with a sentence that says how to read it. */
export function Card({
  title,
  lede,
  children,
}: PropsWithChildren<{ title: string; lede?: string | undefined }>): JSX.Element {
  return (
    <section class="card tall">
      <h3>{title}</h3>
      {lede && <p class="note">{lede}</p>}
      {children}
    </section>
  );
}

export function Stat({ name, value }: { name: string; value: string }): JSX.Element {
  return (
    <div>
      <dt>{name}</dt>
      <dd class="number">{value}</dd>
    </div>
  );
}

type GridProps = PropsWithChildren<{ label: string; head: readonly string[] }>;

/** A table that scrolls by itself where it is too wide. */
export function Grid({ label, head, children }: GridProps): JSX.Element {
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
        <tbody>{children}</tbody>
      </table>
    </section>
  );
}

const LONGEST_UNBROKEN = 19;
const LONGEST_NAME = 200;

/** A short name stays on one line, and a long one wraps rather than widen its table. */
export function RowName({ name, href }: { name: string; href?: string }): JSX.Element {
  const shown = shortened(name, LONGEST_NAME);
  return (
    <th scope="row" class={name.length > LONGEST_UNBROKEN ? 'words' : undefined}>
      {href ? <a href={href}>{shown}</a> : shown}
    </th>
  );
}

/** With `runsOf`, each row's count of runs leads to those runs. */
export function Figures({
  label,
  table,
  runsOf,
}: {
  label: string;
  table: Table;
  runsOf?: RunsLink | undefined;
}): JSX.Element | null {
  if (table.rows.length === 0) return null;
  return (
    <Grid label={label} head={table.head}>
      {table.rows.map(([name = '', ...cells], row) => {
        const filters = table.filters?.[row] ?? {};
        const href = Object.keys(filters).length > 0 ? runsOf?.(filters) : undefined;
        return (
          <tr>
            <RowName name={name} />
            {cells.map((cell, column) => (
              <td>{href && table.head[column + 1] === 'runs' ? <a href={href}>{cell}</a> : cell}</td>
            ))}
          </tr>
        );
      })}
    </Grid>
  );
}

/** The figures behind a chart, for those who cannot see it or want the numbers. */
export function ChartFigures({ tables }: { tables: Record<string, Table> }): JSX.Element {
  return (
    <details>
      <summary>Figures</summary>
      <div class="stack">
        {Object.entries(tables).map(([label, table]) => (
          <>
            <p class="note">{label}</p>
            <Figures label={label} table={table} />
          </>
        ))}
      </div>
    </details>
  );
}

export function Notes({ notes }: { notes: readonly string[] }): JSX.Element {
  return (
    <>
      {notes.map(
        (note): Child => (
          <p class="note">{note}</p>
        ),
      )}
    </>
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

/** To the minute, in UTC: a page without scripts cannot know its reader's time zone. */
export function Time({ at }: { at: string }): JSX.Element {
  return <time datetime={at}>{at.slice(0, 16).replace('T', ' ')}</time>;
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
