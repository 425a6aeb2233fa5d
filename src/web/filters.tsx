import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Names } from '../contract/agent.js';
import { shortened } from '../report/present/format.js';
import type { Filters } from './paths.js';

/** One query parameter: typed in, chosen from values and their words, or chosen from the agent's `names`. */
export type Field = {
  name: string;
  label: string;
  type?: 'date';
  hint?: string;
  choices?: Record<string, string>;
  among?: keyof Names;
};

/** `none` is the word for choosing none of them. */
export function choicesAmong(none: string, values: readonly string[]): Record<string, string> {
  return { '': none, ...Object.fromEntries(values.map((value) => [value, value])) };
}

export const RUN_FIELDS: Field[] = [
  { name: 'intent', label: 'Intent', among: 'intent' },
  { name: 'version', label: 'Version', among: 'version' },
  { name: 'environment', label: 'Environment' },
  { name: 'from', label: 'From', type: 'date' },
  { name: 'to', label: 'Before', type: 'date' },
];

export const REPORT_FIELDS: Field[] = [
  ...RUN_FIELDS,
  { name: 'bins', label: 'Bins', hint: '10' },
  { name: 'binning', label: 'Bins of', choices: { '': 'equal width', mass: 'equal counts' } },
];

export const SEARCH_FIELD: Field = { name: 'q', label: 'Search runs' };

type FormProps = { action: string; fields: Field[]; filters: Filters; names?: Names; open?: boolean };

/** A GET form, so that filters live in the URL and a filtered page can be shared. */
export function FilterForm({ action, fields, filters, names, open }: FormProps): JSX.Element {
  const active = fields.flatMap(({ name, label, choices }) => {
    const value = filters[name];
    return value
      ? [`${label.toLowerCase()} ${new Map(Object.entries(choices ?? {})).get(value) ?? value}`]
      : [];
  });
  return (
    <details open={open}>
      <summary>{active.length > 0 ? `Filtered: ${active.join(', ')}` : 'Filters'}</summary>
      {/* Without `autocomplete`, Back would restore what was last picked beside the figures of the earlier filters. */}
      <form id="filters" class="card filters" method="get" action={action} autocomplete="off">
        {fields.map((field) => (
          <label for={field.name}>
            {field.label}
            <Control field={field} value={filters[field.name] ?? ''} names={names} />
          </label>
        ))}
        <div class="row">
          <button type="submit">Apply</button>
          {active.length > 0 && <a href={action}>Clear</a>}
        </div>
      </form>
    </details>
  );
}

const BY_NAME = new Intl.Collator('en', { numeric: true });

function Control({ field, value, names }: { field: Field; value: string; names?: Names }): JSX.Element {
  const { name, type, hint, among } = field;
  const known = among && names?.[among];
  // The value in the URL stays on the list, or applying another filter would drop it.
  const choices = known
    ? [...new Set(['', ...known, value])]
        .sort(BY_NAME.compare)
        .map((each) => [each, shortened(each || (hint ?? 'any'), 60)])
    : field.choices && Object.entries(field.choices);
  // A date picker would drop a time that was typed into the URL.
  const picksDate = type === 'date' && /^(\d{4}-\d\d-\d\d)?$/.test(value);
  if (!choices)
    return (
      <input id={name} name={name} type={picksDate ? 'date' : 'text'} value={value} placeholder={hint} />
    );
  return (
    <select id={name} name={name}>
      {choices.map(([choice, words]) => (
        <option value={choice} selected={choice === value}>
          {words}
        </option>
      ))}
    </select>
  );
}
