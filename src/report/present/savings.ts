// What obeying the gates saved, in a sentence.
import type { Savings } from '../../contract/report.js';
import { cost, counted, thatApply, whole } from './format.js';

/** A third significant digit would be noise. */
const DIGITS = 2;
const AND = new Intl.ListFormat('en');

export function savingsHeadline({ total, rescued, recovered, measured }: Savings, unit: string): string {
  if (!total)
    return `They rescued ${measured < recovered ? 'about ' : ''}${counted(rescued, 'wrong answer')}`;
  if (total.low < 0 && total.high > 0) return 'They have not clearly saved or lost';
  return `They ${total.estimate < 0 ? 'lost' : 'saved'} about ${cost(Math.abs(total.estimate), unit, DIGITS)}`;
}

export function savingsText(savings: Savings, unit: string): string {
  const { runs, recovered, rescued, spoiled, handedOver, stopped, recoveryCalls, measured, total } = savings;
  const about = measured < recovered ? 'about ' : '';
  const acts = thatApply(
    recovered > 0 && `sent ${whole(recovered)} back`,
    recovered > 0 && `rescued ${about}${whole(rescued)}`,
    recovered > 0 && `spoiled ${about}${whole(spoiled)}`,
    handedOver > 0 && `handed over ${whole(handedOver)}`,
    stopped > 0 && `stopped ${whole(stopped)}`,
  );
  if (acts.length === 0) return `The gates held back none of the ${counted(runs, 'run')} that obeyed them.`;
  const did = `Of ${counted(runs, 'run')} that obeyed them, the gates ${AND.format(acts)}.`;
  if (!total) return recovered > 0 ? `${did} Going back took ${counted(recoveryCalls, 'call')}.` : did;
  const [low, high] = [total.low, total.high].map(
    (amount) => `${amount < 0 ? 'a loss' : 'a saving'} of ${cost(Math.abs(amount), unit, DIGITS)}`,
  );
  return low === high ? did : `${did} Against answering at once, that is between ${low} and ${high}.`;
}

/** What the figure takes from the runs themselves, and what it assumes. */
export function savingsBasis({ recovered, handedOver, stopped, measured, total }: Savings): string[] {
  return thatApply(
    recovered > 0 &&
      (measured === recovered
        ? 'Drafts and labels show what each recovery did.'
        : `Drafts and labels show what ${whole(measured)} of the recoveries did. The rest is estimated from the labelled runs and the fitted probability.`),
    total &&
      handedOver + stopped > 0 &&
      'A run that was cut short is priced by its fitted chance of being right.',
    total && stopped > 0 && 'A stopped run is taken to have gone on as long as wrong runs do.',
    !total && 'Set what a wrong answer costs to see what that was worth.',
  );
}
