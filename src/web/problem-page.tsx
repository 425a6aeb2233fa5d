// What is shown in place of a page that was refused.
import { type Field, FilterForm } from './filters.js';
import { type Notice, NoticeLine } from './labelling.js';
import { type Place, page, type Viewer } from './layout.js';
import { Badge } from './parts.js';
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

/** `next` is the path to go on to. */
type SignIn = { error?: string; next: string; notice?: Notice };

export function signInPage({ error, next, notice }: SignIn): string {
  return page(
    { title: 'Sign in' },
    <form class="card narrow" method="post" action="/sign-in">
      <h1>Sign in</h1>
      <NoticeLine notice={notice} />
      {error && (
        <p role="alert">
          <Badge tone="bad">Refused</Badge> {error}
        </p>
      )}
      <label>
        API key
        <input name="key" type="password" autocomplete="current-password" required autofocus />
      </label>
      <input name="next" type="hidden" value={next} />
      <button class="primary" type="submit">
        Sign in
      </button>
      <p class="note">
        If you started this service, open the link that it printed, or paste what{' '}
        <code>calibrant keys local</code> prints. Keys for others come from <code>calibrant keys create</code>
        , and from then on only those work.
      </p>
    </form>,
  );
}
