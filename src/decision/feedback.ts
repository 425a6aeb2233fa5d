// What an agent is told when its answer is not accepted.
import type { Decision } from '../contract/assessment.js';
import { listed, whatItSaid } from '../scoring/findings.js';
import type { RunState } from '../scoring/run-state.js';

const DOUBT = {
  recover: 'That answer may be wrong. Check it against the request with your tools, and then answer again.',
  escalate: 'That answer may be wrong. Say what you are unsure of, and hand the task to a person.',
};

/** `findings` are those that are not muted. */
export function feedbackOf(
  { answer, decidedBy, findings, judgement }: Omit<Decision, 'feedback'>,
  { lastFailure, calls, actions }: RunState,
): string | null {
  if (answer === 'accept') return null;
  const last = calls.at(-1);
  const isQuoted = findings.some(({ data }) => 'failure' in data && data.call === lastFailure?.call);
  const done = [...actions.done.values()].map(({ call }) => call).reverse();
  return [
    !findings.some(({ code }) => code === decidedBy) && DOUBT[answer],
    ...findings.map(({ message }) => message),
    judgement?.reason && `A reviewer who read the run said: ${JSON.stringify(judgement.reason)}`,
    lastFailure && !isQuoted && `"${lastFailure.call}" went wrong.${whatItSaid(lastFailure)}`,
    last?.status === 'empty' && `The last call, "${last.tool ?? last.kind}", found nothing.`,
    done.length > 0 && `Already done, and not to be repeated: ${listed(done)}.`,
  ]
    .filter(Boolean)
    .join('\n');
}
