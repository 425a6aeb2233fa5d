import { type Notice, NoticeLine } from './labelling/verdict.js';
import { page } from './layout.js';
import { Badge } from './parts.js';

/** `next` is the path to go on to. */
export function signInPage({
  error,
  next,
  notice,
}: {
  error?: string;
  next: string;
  notice?: Notice;
}): string {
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
