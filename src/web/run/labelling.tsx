import type { JSX } from 'hono/jsx/jsx-runtime';
import type { RunDetail } from '../../contract/run-views.js';
import { Badge, Time, Verdict } from '../parts.js';
import { runPath } from '../paths.js';

/** The form for a person's verdict, over the verdicts that the run already has. */
export function Labelling({ run, inQueue }: { run: RunDetail; inQueue: boolean }): JSX.Element {
  return (
    <form class="card" method="post" action={`${runPath(run.agent, run.id)}/label`}>
      <h2>Was it right?</h2>
      {/* Enter in the note would press the first submit button, and so give a verdict by accident. */}
      <button type="submit" disabled hidden />
      <label>
        Note (optional)
        <input name="note" autocomplete="off" />
      </label>
      <label class="row">
        <input type="checkbox" name="queue" value="true" checked={inQueue} />
        Then go on to a random unlabelled run
      </label>
      <div class="row">
        <button type="submit" name="correct" value="true">
          Correct
        </button>
        <button type="submit" name="correct" value="false">
          Wrong
        </button>
        <button type="submit" name="correct" value="null">
          Could not tell
        </button>
      </div>
      <p class="note">
        Runs picked at random keep the guarantee fair. Picking the doubtful ones would bias it.
      </p>
      <ol class="list">
        {run.labels
          .filter(({ event }) => event === undefined)
          .toReversed()
          .map(({ correct, source, at, note }) => (
            <li>
              <span>
                {correct === null ? (
                  <Badge tone="plain">could not tell</Badge>
                ) : (
                  <Verdict correct={correct} />
                )}
              </span>
              <div>
                <p class="note">
                  {source}, <Time at={at} />
                </p>
                {note && <p class="verbatim">{note}</p>}
              </div>
            </li>
          ))}
      </ol>
    </form>
  );
}
