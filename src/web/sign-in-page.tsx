import { type SentForm, verdictText } from './labelling/words.js';
import { page } from './layout.js';
import { Badge, Hidden } from './parts.js';

/** `next` is the path to go on to, and `unsaved` a verdict to take there. */
type Props = { error?: string | undefined; next: string; unsaved?: SentForm | undefined };

export function signInPage({ error, next, unsaved }: Props): string {
  return page(
    { title: 'Sign in' },
    <form class="card narrow" method="post" action="/sign-in">
      <h1>Sign in</h1>
      {unsaved && (
        <div class="stack" role="alert">
          <p>
            Your verdict, {verdictText(unsaved.correct)}, was not saved. Sign in with a key that may label, to
            go back to it.
          </p>
          {unsaved.note && <pre>{unsaved.note}</pre>}
          <Hidden fields={unsaved} />
        </div>
      )}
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
