import type { Names } from '../contract/agent.js';
import type { Comparison } from '../contract/comparison.js';
import { comparisonText, versionsTable } from '../report/present/releases.js';
import type { Field } from './filters.js';
import { FilterForm, RUN_FIELDS } from './filters.js';
import type { Viewer } from './layout.js';
import { page } from './layout.js';
import type { Tone } from './parts.js';
import { Badge, Figures } from './parts.js';
import type { Filters } from './paths.js';
import { comparePath, runsLink, sharedFilters } from './paths.js';

type Props = Viewer & {
  agent: string;
  names: Names;
  filters: Filters;
  /** Absent until two releases are picked. */
  comparison?: Comparison | undefined;
};

const COMPARE_FIELDS: Field[] = [
  { name: 'base', label: 'Earlier release' },
  { name: 'candidate', label: 'Release to judge' },
  ...RUN_FIELDS.filter(({ name }) => name !== 'version'),
];

const TONES: Record<Comparison['verdict'], Tone> = { better: 'good', worse: 'bad', unclear: 'plain' };

export function comparePage({ agent, names, filters, comparison, signedIn }: Props): string {
  return page(
    { title: `Releases of ${agent}`, place: { agent, tab: 'Report' }, signedIn },
    <>
      <h1>Compare releases of {agent}</h1>
      <FilterForm action={comparePath(agent)} fields={COMPARE_FIELDS} filters={filters} names={names} open />
      {comparison && (
        <>
          <section class={`card notice ${TONES[comparison.verdict]}`} role="status">
            <p>
              <Badge tone={TONES[comparison.verdict]}>{comparison.verdict}</Badge>
            </p>
            <p class="headline">{comparisonText(comparison)}</p>
          </section>
          <section class="card">
            <Figures
              label="Releases"
              table={versionsTable([comparison.base, comparison.candidate])}
              runsOf={runsLink(agent, sharedFilters(filters))}
            />
          </section>
        </>
      )}
    </>,
  );
}
