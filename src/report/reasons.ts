// Why a run has its `probability`. The model reads hashed words, which say nothing to a person. So each
// part of the run is taken out in turn, and its reason is how far that moves the log-odds.

import type { RunEvent } from '../contract/event.js';
import type { Policy } from '../contract/policy.js';
import type { Run } from '../contract/run.js';
import { modelOf } from '../decision/model.js';
import { wentWrong } from '../scoring/calls/call.js';
import type { Features } from '../scoring/features/features.js';
import { featuresOf, inputOf } from '../scoring/features/features.js';
import { startHashedWords } from '../scoring/features/hashed-words.js';
import { partsOfName } from '../scoring/features/named-inputs.js';
import { reportedOf } from '../scoring/run-state.js';
import type { Trajectory } from '../scoring/trajectory.js';
import { trajectoryOf } from '../scoring/trajectory.js';
import { logOddsOf } from '../statistics/models/predictor.js';
import { entryOf } from './aggregate/counting.js';
import { decimal, named, shortened, whole } from './present/format.js';
import { summariseErrors } from './summary/errors.js';

type Reason = { text: string; effect: number };

const MOST_REASONS = 6;
/** In log-odds. It moves a probability by about one point. */
const SMALLEST_EFFECT = 0.05;
const MOST_WORDS_TRIED = 40;

/** `usualTools` are those that most of the agent's runs call. The run is scored anew at most `replays` times. */
export function reasonsOf(
  policy: Policy,
  run: Run,
  usualTools: readonly string[],
  replays: number,
): Reason[] {
  const predictor = modelOf(policy)?.probability;
  if (!predictor) return [];
  const logOdds = (features: Features): number => logOddsOf(predictor, inputOf(features, predictor.scales));
  const replay = (events: RunEvent[]): Trajectory =>
    trajectoryOf({ ...run, events }, policy.settings.toolKinds);
  const trajectory = replay(run.events);
  const features = featuresOf(trajectory.state, trajectory.finalFields);

  const withOtherCalls = otherCalls(run, trajectory, usualTools)
    .slice(0, replays)
    .map(([text, events]): Variant => [text, featuresOf(replay(events).state, trajectory.finalFields)]);
  const whole = logOdds(features);
  return [...withOtherCalls, ...otherStatements(run, trajectory, features)]
    .map(([text, without]) => ({ text, effect: Math.round(100 * (whole - logOdds(without))) / 100 }))
    .filter(({ effect }) => Math.abs(effect) >= SMALLEST_EFFECT)
    .sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect))
    .slice(0, MOST_REASONS);
}

/** What the run did, and its features had it not. */
type Variant = [text: string, without: Features];

/** Each tool's failures, its empty results and its other calls taken out, and each usual tool put in. Failures come first. */
function otherCalls(
  { events }: Run,
  trajectory: Trajectory,
  usualTools: readonly string[],
): [string, RunEvent[]][] {
  const groups = new Map<string, { tool: string; result: 'failed' | 'empty' | 'ok'; ids: Set<string> }>();
  for (const { id, tool, status } of trajectory.state.calls) {
    if (tool === null) continue;
    const result = wentWrong(status) ? 'failed' : status === 'empty' ? 'empty' : 'ok';
    entryOf(groups, `${result} ${tool}`, () => ({ tool, result, ids: new Set<string>() }) as const).ids.add(
      id,
    );
  }
  const { errors = [] } = summariseErrors(trajectory);
  const takenOut = [...groups.values()]
    .sort((a, b) => Number(a.result === 'ok') - Number(b.result === 'ok') || b.ids.size - a.ids.size)
    .map(({ tool, result, ids }): [string, RunEvent[]] => {
      const [name, times] = [shortened(tool, 60), ids.size === 1 ? 'once' : `${whole(ids.size)} times`];
      const text = {
        failed: `${name} failed ${times}: ${errors.find(([own]) => own === tool)?.[2] ?? 'no error message'}`,
        empty: `${name} found nothing ${times}`,
        ok: `It called ${name} ${times}`,
      }[result];
      return [text, events.filter(({ id }) => !ids.has(id))];
    });
  const putIn = usualTools
    .filter((tool) => !events.some((event) => event.tool === tool))
    .map((tool): [string, RunEvent[]] => [
      `It never called ${shortened(tool, 60)}, which most runs call`,
      [{ id: '', tool, status: 'ok' }, ...events],
    ]);
  return [...takenOut, ...putIn];
}

/** Its confidence, its signals, its intent, and the words of its goal and answer. None needs the calls read again. */
function otherStatements(
  { goal = '', intent = '' }: Run,
  { state, finalFields }: Trajectory,
  features: Features,
): Variant[] {
  const variants: Variant[] = [];
  const reported = reportedOf(state, finalFields.confidence);
  if (reported !== null) {
    const text = `Its own confidence is ${decimal(reported)}, and not an even 0.5`;
    variants.push([text, featuresOf(state, { ...finalFields, confidence: 0.5 })]);
  }
  for (const [input, value] of Object.entries(features.named ?? {})) {
    const { source, name } = partsOfName(input);
    const { [input]: _, ...others } = features.named ?? {};
    const signal = `${{ run: 'Its', last: 'The last', mean: 'The mean', intent: '' }[source]} ${named(name)} is ${+value.toPrecision(3)}`;
    variants.push([
      source === 'intent' ? `Its intent is ${named(intent)}` : signal,
      { ...features, named: others },
    ]);
  }
  // The goal's words stand first in the bag.
  const laterWords = features.words.slice(startHashedWords(goal, intent).bag.length);
  for (const [word, rest] of withoutEachWord(goal))
    variants.push([
      `Its goal says ${named(word)}`,
      { ...features, words: startHashedWords(rest, intent).bag + laterWords },
    ]);
  const { result } = finalFields;
  for (const [word, rest] of typeof result === 'string' ? withoutEachWord(result) : []) {
    const { answerWords } = featuresOf(state, { ...finalFields, result: rest });
    variants.push([`Its answer says ${named(word)}`, { ...features, answerWords }]);
  }
  if (result !== undefined) {
    const { values } = featuresOf(state, { ...finalFields, result: undefined });
    variants.push(['The length and form of its answer, and what backs it', { ...features, values }]);
  }
  return variants;
}

function withoutEachWord(text: string): [word: string, rest: string][] {
  const WORD = /\p{L}{3,}/gu;
  const words = [...new Set(text.toLowerCase().match(WORD))].slice(0, MOST_WORDS_TRIED);
  return words.map((word) => [word, text.replace(WORD, (each) => (each.toLowerCase() === word ? '' : each))]);
}
