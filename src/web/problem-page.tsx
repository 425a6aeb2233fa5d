import { type Field, FilterForm } from './filters.js';
import { type Notice, NoticeLine } from './labelling/verdict.js';
import { type Place, page, type Viewer } from './layout.js';
import type { Filters } from './paths.js';

/** A form to try again with, holding what was asked for. */
export type Retry = { place: Place; action: string; fields: Field[]; filters: Filters };

type Props = {
  status: number;
  title: string;
  detail: string;
  retry?: Retry;
  notice?: Notice;
  viewer?: Viewer;
};

export function problemPage({ status, title, detail, retry, notice, viewer }: Props): string {
  return page(
    { title, place: retry?.place, viewer },
    <>
      <NoticeLine notice={notice} />
      <div class={retry ? 'card' : 'card narrow'}>
        <p class="question">Error {status}</p>
        <h1>{title}</h1>
        <p role="alert">{detail}</p>
        <a href="/">All agents</a>
      </div>
      {retry && <FilterForm action={retry.action} fields={retry.fields} filters={retry.filters} open />}
    </>,
  );
}
