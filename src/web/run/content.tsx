// What the agent was asked, what it answered, and what else was posted with the run.
import type { JSX } from 'hono/jsx/jsx-runtime';
import { json } from '../../contract/fields.js';
import type { RunDetail } from '../../contract/run-views.js';
import { jsonIn, piecesOf } from '../../contract/text.js';
import { withoutTerminalCodes } from '../../scoring/results/wording.js';

/** Each value that is given, under its caption. `0`, `false` and empty text are values too. */
export function Captioned({ values }: { values: Record<string, unknown> }): JSX.Element {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return (
    <dl class="captioned">
      {given.map(([caption, value]) => (
        <div>
          <dt>{caption}</dt>
          <dd>
            <pre>{value === '' ? <i class="soft">empty</i> : <Readable value={value} />}</pre>
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Marked({ pieces: [start, end] }: { pieces: string[] }): JSX.Element {
  return (
    <>
      {start}
      {end !== undefined && <i class="cut">The middle was cut here, since the text was too long to store.</i>}
      {end}
    </>
  );
}

export function Prose({ text }: { text: string }): JSX.Element {
  return (
    <p class="verbatim">
      <Marked pieces={piecesOf(text)} />
    </p>
  );
}

/** Commands and outputs, with real line breaks. JSON that was cut, or whose numbers parsing would round, stays text. */
function Readable({ value }: { value: unknown }): JSX.Element {
  if (typeof value !== 'string') return <>{withoutTerminalCodes(outlineOf(value))}</>;
  const isJson = /^\s*(\[\s*)*\{\s*"/.test(value);
  const parsed = isJson && !/\d{16}/.test(value) ? json.safeParse(jsonIn(value)).data : undefined;
  if (parsed) return <Readable value={parsed} />;
  const unescaped = (text: string): string =>
    isJson ? text.replace(/\\(?:u[\da-f]{4}|["\\nrt])/g, (code) => `${jsonIn(`"${code}"`)}`) : text;
  return <Marked pieces={piecesOf(value).map((piece) => withoutTerminalCodes(unescaped(piece)))} />;
}

function isNested(value: unknown): value is object {
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}

/** A field or an item to a line, with what it holds indented under it. */
function outlineOf(value: unknown): string {
  if (typeof value === 'string' && value !== '') return value;
  if (!isNested(value)) return JSON.stringify(value);
  const lines = Object.entries(value).map(([key, item]) => {
    const inner = outlineOf(item).replaceAll('\n', '\n  ');
    if (Array.isArray(value)) return `- ${inner}`;
    return inner.includes('\n') || isNested(item) ? `${key}:\n  ${inner}` : `${key}: ${inner}`;
  });
  return lines.join('\n');
}

/** Metadata often holds a score or the verdict, so a blind reader opens it only on purpose. */
export function Metadata({ value, blind }: { value: unknown; blind: boolean }): JSX.Element | null {
  if (value === undefined) return null;
  if (!blind) return <Captioned values={{ metadata: value }} />;
  return (
    <details>
      <summary>Metadata, which may give the verdict away</summary>
      <pre>
        <Readable value={value} />
      </pre>
    </details>
  );
}

export function GoalAndResult({ run }: { run: RunDetail }): JSX.Element {
  const { goal, scope, result = run.events.findLast(({ draft }) => draft !== undefined)?.draft } = run;
  return (
    <section class="card">
      <h2>Goal</h2>
      {goal ? <Prose text={goal} /> : <p class="soft">None was posted.</p>}
      {scope && scope.length > 0 && <Captioned values={{ scope: scope.join('\n') }} />}
      <h2>{run.result === undefined && result !== undefined ? 'Last draft' : 'Result'}</h2>
      {result === undefined ? (
        <p class="soft">None was posted.</p>
      ) : typeof result === 'string' && result !== '' ? (
        <Prose text={result} />
      ) : (
        <pre>{JSON.stringify(result, null, 2)}</pre>
      )}
    </section>
  );
}

export function Extras({ run, blind }: { run: RunDetail; blind: boolean }): JSX.Element | null {
  const signals = blind ? undefined : run.signals;
  if (!signals && run.metadata === undefined) return null;
  return (
    <section class="card">
      <h2>Also posted</h2>
      {signals && <Captioned values={{ signals }} />}
      <Metadata value={run.metadata} blind={blind} />
    </section>
  );
}

/** "name value" for each one that is given. */
export function facts(values: Record<string, string | number | undefined>): string[] {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : `${name} ${value}`));
}
