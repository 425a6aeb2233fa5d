import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Queue } from '../../contract/queues.js';
import { runPath, withQuery } from '../paths.js';
import { type SentForm, VERDICT_BUTTONS, verdictText } from './words.js';

/** `shown` is the time now. `returned` is a verdict that was undone, or not saved before a sign-in. */
export type FormState = { shown: string; returned?: SentForm | undefined };

type Props = FormState & { agent: string; run: string; queue: Queue | undefined };

const ACCESS_KEYS = ['c', 'w', 'n'];

export function VerdictForm({ agent, run, queue, shown, returned }: Props): JSX.Element {
  return (
    <form
      id="verdict"
      class="card"
      method="post"
      action={withQuery(`${runPath(agent, run)}/label`, { queue })}
    >
      <h2>Was it right?</h2>
      <input type="hidden" name="shown" value={shown} />
      {/* Enter in the note would press the first submit button, and so give a verdict by accident. */}
      <button type="submit" disabled hidden />
      <label>
        Note (optional)
        <input name="note" autocomplete="off" value={returned?.note} />
      </label>
      <div class="row">
        {[...VERDICT_BUTTONS].map(([value, words], index) => (
          <button type="submit" name="correct" value={value} accesskey={ACCESS_KEYS[index]}>
            {words}
          </button>
        ))}
      </div>
      <p class="note on-keyboards">
        Alt+C, Alt+W or Alt+N gives a verdict from anywhere on the page. Firefox adds Shift, and a Mac
        Control.
      </p>
      <p class="note">
        {queue
          ? 'The scores, the decision and other labels are hidden until you have given your verdict.'
          : 'Labelling only the runs that catch your eye biases the guarantees. The queue picks them at random.'}
      </p>
    </form>
  );
}

export function Returned({ form }: { form: SentForm }): JSX.Element {
  return (
    <p class="card notice warn" role="status">
      {form.undone
        ? 'Your verdict is undone. You can give another.'
        : `Your verdict, ${verdictText(form.correct)}, is not saved yet. Your note is kept: give the verdict again.`}
    </p>
  );
}
