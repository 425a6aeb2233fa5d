// A gate's number and its promise, in plain words.

import type { Guarantee, Thresholds } from '../../contract/thresholds.js';
import { riskOf } from '../../decision/risks.js';
import { cost, counted, named, percent } from './format.js';

/** A setting such as 0.025 is quoted in full, since it is a promise. */
function exactPercent(share: number): string {
  return `${+(100 * share).toFixed(4)}%`;
}

/** Three digits, rounded to the side on which its bound still holds. */
export function thresholdText(threshold: number, { bounds }: Pick<Guarantee, 'bounds'> = {}): string {
  const scale = 10 ** Math.max(3, 2 - Math.floor(Math.log10(threshold || 1)));
  const scaled = Math.round(threshold * scale * 1e6) / 1e6;
  return `${(bounds === 'maxAcceptedError' ? Math.ceil(scaled) : Math.floor(scaled)) / scale}`;
}

function sentence(text: string): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.!?]$/.test(text) ? '' : '.'}`;
}

function promiseOf({ bounds, maxRate, guaranteeLevel, runs }: Guarantee): string[] {
  if (maxRate === undefined || guaranteeLevel === undefined) return [];
  const claim = riskOf({ bounds }).describe(`at most ${exactPercent(maxRate)}`);
  const basis = runs === undefined ? '' : `, from ${counted(runs, 'run')}`;
  return [`With ${exactPercent(guaranteeLevel)} confidence ${claim}${basis}`];
}

/** What a gate promises and catches, or why it promises nothing and what that would take. */
function guaranteeText(gate: Guarantee, needs = ''): string {
  const { status, caught, disturbed, costSaved, runs, needed, reason, fromVersion, fromEnvironment } = gate;
  const parts: string[] = [];
  const fitted = status === 'certified' || status === 'estimated';
  if (status === 'inherited' || fromVersion !== undefined) {
    const release = fromVersion ? `version ${named(fromVersion)}` : 'an earlier version';
    const source = fromEnvironment === undefined ? release : `environment ${named(fromEnvironment)}`;
    parts.push(`${status === 'inherited' ? 'Certified' : 'Chosen'} on ${source}, and not yet on this one`);
  }
  if (fitted) parts.push(...promiseOf(gate));
  const saves = costSaved ? `, and saves ${percent(costSaved)} of all cost` : '';
  if (status !== 'inherited' && typeof caught === 'number')
    parts.push(
      `It catches ${percent(caught)} of wrong runs${typeof disturbed === 'number' ? ` and fires on ${percent(disturbed)} of correct ones` : ''}${saves}`,
    );
  if (gate.basis === 'judge')
    parts.push("It takes a model judge's labels at their word: audit a sample of them");
  if (reason) parts.push(reason);
  // Where no run has the score, more of the same would not help.
  if (needed && runs !== 0)
    parts.push(`It takes a correct run${needs} of ${counted(needed, 'more task')} to certify`);
  return parts.map(sentence).join(' ');
}

/** A gate that never fires keeps any promise, which is not worth stating. */
function promiseAt(threshold: number, gate: Guarantee, needs?: string): string {
  const idle =
    threshold <= 0 &&
    (gate.status === 'certified' || gate.status === 'estimated') &&
    !riskOf(gate).violation({ fires: false, verdict: false });
  if (!idle) return guaranteeText(gate, needs);
  return sentence(gate.reason ?? 'too many correct runs score 0 for any threshold to keep the guarantee');
}

export type GateText = { rule: string; status: string; promise: string };

export function gateSentence({ rule, status, promise }: GateText): string {
  return `${rule} (${status}). ${promise}`.trim();
}

export function ruleOf(
  { score, recovery, handOver }: Pick<Thresholds, 'score' | 'recovery' | 'handOver'>,
  gate?: Guarantee,
): string {
  const rule = (verb: string, threshold: number): string =>
    threshold > 1 ? `always ${verb}` : `${verb} when ${score} is below ${thresholdText(threshold, gate)}`;
  const rules = [
    ...(handOver > 0 ? [rule('hand over', handOver)] : []),
    ...(recovery > handOver ? [rule('recover', recovery)] : []),
  ];
  return sentence(rules.join(', or else ') || 'never recover').slice(0, -1);
}

/** What obeying the gates should save, where costs are set. */
export function forecastText({ expectedCost, costUnit }: Thresholds): string[] {
  if (!expectedCost) return [];
  const [gated, ungated] = [expectedCost.gated, expectedCost.ungated].map((each) => cost(each, costUnit));
  return [`Counting wrong answers, a run should cost ${gated} with the gates, and ${ungated} with none.`];
}

export function recoveryText(thresholds: Thresholds): GateText {
  const { recovery, gates } = thresholds;
  return {
    rule: ruleOf(thresholds, gates.recovery),
    status: statusAt(recovery, gates.recovery),
    promise: promiseAt(recovery, gates.recovery),
  };
}

/** A gate that never fires is not called certified. */
function statusAt(threshold: number, { status, bounds }: Guarantee): string {
  return threshold > 0 || status === 'withdrawn' || (status === 'certified' && bounds === 'maxAcceptedError')
    ? status
    : 'off';
}

export function stopText({ score, threshold, ...gate }: Thresholds['next']): GateText {
  const byRule = score === 'next' && threshold > 0;
  const rule = byRule
    ? 'Stop when the stop rule finds a run not worth its cost'
    : `Stop when ${score} falls below ${thresholdText(threshold)} at any step`;
  return {
    rule: threshold > 0 ? rule : 'Never stop early',
    status: statusAt(threshold, gate),
    promise: promiseAt(threshold, gate, ' with tool calls'),
  };
}

/** The stop gate on the thresholds' own score, for an agent's own `if`. */
export function ownStopOf({ score, stop, gates }: Thresholds): Thresholds['next'] {
  return { score, threshold: stop, ...gates.stop };
}

export function attemptsText({ maxAttempts, gates }: Thresholds): GateText {
  return {
    rule: `Make at most ${counted(maxAttempts, 'attempt')} at a task`,
    status: gates.attempts.status,
    promise: sentence(gates.attempts.reason),
  };
}
