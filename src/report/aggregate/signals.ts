// What each of the agent's own signals is worth. A signal on events is taken as its mean over the run.

import type { Report } from '../../contract/report.js';
import { partsOfName } from '../../scoring/features/named-inputs.js';
import { aurocOfSamples } from '../../statistics/metrics/auroc.js';
import type { RunSummary } from '../summary/summary.js';
import { countOutcome, entryOf, largest, NumberList, noOutcomes, type Outcomes } from './counting.js';

type SignalTally = Outcomes & { ofCorrect: NumberList; ofWrong: NumberList };

/** By the name of the model's input. */
export type SignalsTally = Map<string, SignalTally>;

/** An agent that makes up a name for each run must not fill the memory. */
const MOST_NAMES = 256;

/** This many values of each verdict give an AUROC to within 0.01. */
const MOST_VALUES = 10_000;

export function tallySignals(tally: SignalsTally, run: RunSummary, correct: boolean | null): void {
  const { named } = run.features;
  if (!named) return;
  for (const [input, value] of Object.entries(named)) {
    const { source } = partsOfName(input);
    if ((source !== 'run' && source !== 'mean') || (tally.size >= MOST_NAMES && !tally.has(input))) continue;
    const signal = entryOf(tally, input, () => ({
      ...noOutcomes(),
      ofCorrect: new NumberList(Float64Array, MOST_VALUES),
      ofWrong: new NumberList(Float64Array, MOST_VALUES),
    }));
    countOutcome(signal, correct);
    if (correct !== null) (correct ? signal.ofCorrect : signal.ofWrong).push(value);
  }
}

export function signalsOf(tally: SignalsTally, all: Outcomes): Report['signals'] {
  return largest(tally, ({ runs }) => runs).map(([input, { runs, correct, wrong, ofCorrect, ofWrong }]) => {
    const { source, name } = partsOfName(input);
    return {
      signal: name,
      on: source === 'run' ? 'run' : 'event',
      runs,
      coverage: runs / all.runs,
      labelled: correct + wrong,
      correct,
      auroc: aurocOfSamples(ofCorrect.values, ofWrong.values),
    };
  });
}
