import type { Names } from '../contract/agent.js';
import type { Comparison } from '../contract/figures.js';
import { comparisonText, versionRows } from '../report/present/releases.js';
import { type Field, FilterForm, RUN_FIELDS } from './filters.js';
import { page, type Viewer } from './layout.js';
import { SectionCard, Status } from './parts.js';
import { comparePath, type Filters, runsLink } from './paths.js';

/** `comparison` is absent until two releases are picked. */
type Props = { agent: string; names: Names; filters: Filters; comparison?: Comparison; viewer: Viewer };

export const COMPARE_FIELDS: Field[] = [
  { name: 'base', label: 'Earlier release', among: 'version', hint: 'choose' },
  { name: 'candidate', label: 'Release to judge', among: 'version', hint: 'choose' },
  ...RUN_FIELDS.filter(({ name }) => name !== 'version'),
];

export function comparePage({ agent, names, filters, comparison, viewer }: Props): string {
  const rows = comparison && versionRows([comparison.base, comparison.candidate], comparison.costUnit);
  return page(
    { title: `Releases of ${agent}`, place: { agent, tab: 'Report' }, viewer },
    <>
      <h1>Compare releases of {agent}</h1>
      <FilterForm action={comparePath(agent)} fields={COMPARE_FIELDS} filters={filters} names={names} open />
      {comparison && [
        <p class="card" role="status">
          <span class="headline">
            <Status word={comparison.verdict} /> {comparisonText(comparison)}
          </span>
        </p>,
        <SectionCard section={{ title: 'Releases', rows }} runsOf={runsLink(agent, filters)} />,
      ]}
    </>,
  );
}
