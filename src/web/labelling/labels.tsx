import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Label } from '../../contract/label.js';
import { countingLabel } from '../../contract/rules/verdict.js';
import { Time, Verdict } from '../parts.js';
import { giverOf } from './words.js';

/** Every label on the run, the last to arrive first. */
export function Labels({
  labels,
  judgeRefuted,
}: {
  labels: Label[];
  judgeRefuted: boolean | undefined;
}): JSX.Element | null {
  const onTheRun = labels.filter(({ event }) => event === undefined);
  if (onTheRun.length === 0) return null;
  const counting = countingLabel(onTheRun);
  return (
    <section class="card">
      <h2>Labels</h2>
      <ol class="list labels">
        {onTheRun.toReversed().map((label) => (
          <li>
            <div>
              <p class="row">
                <Verdict correct={label.correct} undecided />
                {label === counting && label.source !== 'self' && (
                  <b>
                    {label.source === 'judge' && judgeRefuted
                      ? 'Not counted: an audit refutes this judge'
                      : 'This one counts'}
                  </b>
                )}
              </p>
              <p class="note">
                By {giverOf(label)}, <Time at={label.at} /> UTC
              </p>
              {label.note && <p class="verbatim">{label.note}</p>}
            </div>
          </li>
        ))}
      </ol>
      {(onTheRun.length > 1 || counting?.source === 'self') && (
        <p class="note">The newest verdict of the most trusted source counts. The agent's own never does.</p>
      )}
    </section>
  );
}
