import { isBareDraft } from '../../contract/rules/events.js';
import type { RunEvent } from '../../contract/run.js';
import { noteAction, startActions } from '../agreement/sketch.js';
import { readAnswer } from '../answer/reading.js';
import { noteReturned, startReturned } from '../answer/returned.js';
import { answerKeyOf, answerTextOf } from '../answer/same.js';
import { sizeOf } from '../calls/arguments.js';
import type { Observation, ScoredCall } from '../calls/call.js';
import { extend, startSeries } from '../series.js';
import { addDraft, type Drafts } from './answer-values.js';
import { addWordsOf, startHashedWords } from './hashed-words.js';
import { addCallSignals, startNamedState } from './named-inputs.js';

/** What the run state keeps for the models alone. */
export type FeatureState = ReturnType<typeof startFeatureState>;

export function startFeatureState(goal: string, intent: string) {
  return {
    hashedWords: startHashedWords(goal, intent),
    goal,
    returned: startReturned(),
    drafts: { latest: undefined, key: undefined, changes: 0, repeats: 0 } as Drafts,
    named: startNamedState(intent),
    actions: startActions(),
    /** Sizes in characters, of the calls that had any. */
    args: startSeries(),
    outputs: startSeries(),
    /** The logs of how many things each call found, and of how many it named. */
    matches: startSeries(),
    hits: startSeries(),
    /** What the agent said at each step: its confidence in the run, else in the call. */
    said: startSeries(),
    /** Averages that favour the latest calls. */
    recent: { said: 0, score: 0.5, misses: 0 },
    sinceMiss: 0,
    /** Calls of another kind than the one before. */
    switches: 0,
  };
}

export function updateFeatureState(
  featureState: FeatureState,
  call: Observation,
  scored: ScoredCall,
  before?: ScoredCall,
): void {
  const { event, hits, matches } = call;
  const { recent } = featureState;
  addWordsOf(featureState.hashedWords, call);
  noteReturned(featureState.returned, event);
  noteAction(featureState.actions, call);
  if (event.signals) addCallSignals(featureState.named, event.signals);
  const argsSize = sizeOf(event.args);
  const outputSize = sizeOf(event.output);
  if (argsSize > 0) extend(featureState.args, argsSize);
  if (outputSize > 0) extend(featureState.outputs, outputSize);
  if (matches !== undefined) extend(featureState.matches, Math.log1p(matches));
  if (hits.length > 0) extend(featureState.hits, Math.log1p(hits.length));
  const said = event.runConfidence ?? event.confidence;
  if (said !== undefined) {
    recent.said = featureState.said.count === 0 ? said : (recent.said + said) / 2;
    extend(featureState.said, said);
  }
  const missed = scored.status !== 'ok';
  recent.score += 0.3 * (scored.score - recent.score);
  recent.misses += 0.3 * (Number(missed) - recent.misses);
  featureState.sinceMiss = missed ? 0 : featureState.sinceMiss + 1;
  if (before && before.kind !== scored.kind) featureState.switches++;
}

/** Takes an event's draft, after its call. The signals of a bare draft are the run's own at that moment. */
export function noteDraft({ drafts, goal, returned, named }: FeatureState, event: RunEvent): void {
  addDraft(drafts, readAnswer(event.draft, goal, returned), answerKeyOf(answerTextOf(event.draft)));
  if (isBareDraft(event)) named.atDraft = event.signals ?? named.atDraft;
}
