// What an agent is served, and which runs and release that is about.
import type { Report } from '../../contract/report.js';
import { inForce } from '../../decision/gates.js';
import { counted, named, percent } from './format.js';
import { attemptsText, type GateText, recoveryText, stopText } from './guarantees.js';

/** The gates behind `answer` and `next`, and the limit on attempts. */
export function servedGates(report: Report): Record<'recovery' | 'stop' | 'attempts', GateText> {
  const { served, waste, runs, attempts } = report;
  const [stop, limit] = [stopText(served.next), attemptsText(served)];
  // More runs of the same kind would never bring this gate.
  const lacksSteps = runs > 0 && waste.calls === 0 && !inForce(served.next);
  const isUntuned = served.gates.attempts.status === 'default' && attempts.some(({ attempt }) => attempt > 1);
  return {
    recovery: recoveryGate(report),
    stop: lacksSteps
      ? { ...stop, promise: 'It takes a score after each step: post tool calls as events.' }
      : stop,
    attempts: isUntuned
      ? { ...limit, promise: 'Too few retries with labels count towards a fit to tune it yet.' }
      : limit,
  };
}

/** What it catches is that of `gateEffect` alone, so that a page has one figure for it. */
function recoveryGate({ served, intents }: Report): GateText {
  const recovery = { ...served.gates.recovery, caught: undefined };
  const pooled = recoveryText({ ...served, gates: { ...served.gates, recovery } });
  const own = served.intent === null ? intents.flatMap(({ ownGate }) => ownGate ?? []) : [];
  if (own.length === 0) return pooled;
  const others = own.length < intents.length ? ` For the others: ${pooled.rule}.` : '';
  return {
    rule: 'Recover below the threshold of the run’s own intent',
    status: own.every(({ status }) => status === own[0]?.status) ? (own[0]?.status ?? '') : 'mixed',
    promise: `Gates by intent lists the ${counted(own.length, 'intent')} with a threshold of their own.${others}`,
  };
}

/** What the served recovery gates do: replayed on this report's runs, or else as their fit measured it. */
export function gateEffect({ gates: { whatIf }, served, intents }: Report): string | undefined {
  const replayed = whatIf.served.recovery;
  const fitted = intents.some(({ ownGate }) => ownGate) ? undefined : served.gates.recovery;
  const { caught, disturbed } =
    replayed.caught !== null && replayed.disturbed !== null ? replayed : (fitted ?? {});
  if (typeof caught !== 'number' || typeof disturbed !== 'number') return undefined;
  return `It holds back ${percent(caught)} of wrong runs, and ${percent(disturbed)} of correct ones.`;
}

export function releaseNotes({ served: { policy, version, intent }, versions, intents }: Report): string[] {
  const release =
    version === null
      ? versions.length > 1
        ? ', for runs without a version'
        : ''
      : `, for release ${named(version)}`;
  const scope = intent === null ? '' : ` and intent ${named(intent)}`;
  const others = versions.some((row) => row.version !== version);
  return [
    policy === 0
      ? 'These are the defaults: nothing has been fitted yet.'
      : `Policy ${policy}${release}${scope}.`,
    ...(versions.length > 1
      ? [`The other figures mix ${counted(versions.length, 'release')}: filter by version for one.`]
      : others && policy > 0
        ? ['The other figures are of another release.']
        : []),
    ...(intent === null && intents.length === 1 && intents[0]?.gateRates.recovery
      ? ['The gates and their bounds are for all intents together.']
      : []),
  ];
}
