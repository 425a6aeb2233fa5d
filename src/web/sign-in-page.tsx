import { page } from './layout.js';
import { Badge } from './parts.js';

/** `next` is the path to go on to. */
export function signInPage({ error, next }: { error?: string | undefined; next: string }): string {
  return page(
    { title: 'Sign in' },
    <form class="card narrow" method="post" action="/sign-in">
      <h1>Sign in</h1>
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
        Whoever runs this service makes keys with <code>calibrant keys create</code>.
      </p>
    </form>,
  );
}
