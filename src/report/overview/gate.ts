// The gate that answers follow. What it catches is said here, and nowhere else.
import type { Report } from '../../contract/report.js';
import { FINDING_MEANINGS } from '../../contract/vocabulary.js';
import { ENOUGH_OF_A_VERDICT } from '../aggregate/counting.js';
import { counted, percent, SCORE_MEANINGS, thatApply } from '../present/format.js';
import { forecastText, type GateText, gateSentence, recoveryText } from '../present/guarantees.js';
import { savingsHeadline, savingsText } from '../present/savings.js';
import type { Answer } from '../present/table.js';
import type { Basis } from './accuracy.js';

/** `advised`: there is a gate, but none of these runs obeyed it. Its status says what it promises. */
export type Stage = 'no score' | 'advised' | 'obeyed';

export function stageOf({ histograms, served, savings }: Report): Stage {
  if (histograms[served.score].length === 0) return 'no score';
  return savings ? 'obeyed' : 'advised';
}

export function gateAnswer(report: Report, basis: Basis, stage: Stage): Answer {
  const { served, savings } = report;
  const question = 'What do the gates buy?';
  if (stage === 'no score')
    return {
      question,
      headline: 'No gate can act',
      lines: thatApply('These runs have no score to hold against a threshold.', heldByFindings(report)),
    };
  const { rule, status, promise } = followedGate(report);
  const effect = status === 'off' ? promise : `${catchOf(report, basis)} ${promise}`;
  if (savings) {
    const now = `The gate as it is now: ${gateSentence({ rule, status, promise: effect })}`;
    const lines = thatApply(savingsText(savings, served.costUnit), now, judgeWorth(report));
    return { question, headline: savingsHeadline(savings, served.costUnit), lines };
  }
  const terms = `To recover is to look further before answering, and ${served.score} is ${SCORE_MEANINGS[served.score]}.`;
  const lines = thatApply(effect, judgeWorth(report), ...forecastText(served), heldByFindings(report), terms);
  return { question, headline: rule, status, lines };
}

/** Without the figures of its fit, which `catchOf` and the next steps stand in for. */
function followedGate({ served, intents }: Report): GateText {
  const recovery = { ...served.gates.recovery, caught: undefined, needed: undefined };
  const pooled = recoveryText({ ...served, gates: { ...served.gates, recovery } });
  const own = served.intent === null ? intents.flatMap(({ ownGate }) => ownGate ?? []) : [];
  // What a default still lacks is a next step. Any other reason for it is said here.
  const why = served.outlook?.certificate.tasks === 0 ? pooled.promise : '';
  if (pooled.status === 'default') pooled.promise = `As a default, it promises nothing. ${why}`.trim();
  if (own.length === 0) return pooled;
  const [status = '', ...others] = new Set(own.map((gate) => gate.status));
  return {
    rule: 'Recover below the threshold of the run’s own intent',
    status: others.length === 0 ? status : 'mixed',
    promise: `${counted(own.length, 'intent')} of ${intents.length} have one.${own.length < intents.length ? ` For the others: ${pooled.rule}.` : ''}`,
  };
}

/** Replayed on this report's runs. Where too few of them show it, as when all obeyed, the fit has measured it. */
function catchOf({ gates: { whatIf }, served, intents, labelled, correct }: Report, basis: Basis): string {
  if (basis === 'none') return 'Labels would show what it catches.';
  const wrong = whatIf.runs - whatIf.correct;
  const byJudge = basis === 'labels' ? '' : "On the judge's word, it";
  const { caught, disturbed } = whatIf.served.recovery;
  if (Math.min(wrong, whatIf.correct) >= ENOUGH_OF_A_VERDICT)
    return `${byJudge || 'It'} holds back ${percent(caught)} of ${counted(wrong, 'wrong run')}, and ${percent(disturbed)} of ${counted(whatIf.correct, 'correct one')}.`;
  const fitted = served.gates.recovery;
  const isKnown = labelled - correct >= ENOUGH_OF_A_VERDICT && !intents.some(({ ownGate }) => ownGate);
  return isKnown && typeof fitted.caught === 'number'
    ? `In its fit it held back ${percent(fitted.caught)} of wrong runs.`
    : `To tell what it catches takes ${ENOUGH_OF_A_VERDICT} ${basis === 'labels' ? 'labelled' : 'audited'} runs of each verdict.`;
}

/** With a few dozen wrong runs, a smaller gain may be chance. */
const CLEAR_GAIN = 0.1;

function judgeWorth({ secondOpinion }: Report): string | false {
  if (!secondOpinion) return false;
  const { caught, caughtWithout, served } = secondOpinion;
  const worth = caught >= caughtWithout + CLEAR_GAIN ? 'The judge earns its keep' : 'The judge adds little';
  return served
    ? `${worth}: that is for agents that ask it, at one call for each answer, and without it the gate holds back ${percent(caughtWithout)} of wrong runs.`
    : `${worth}: if the agent asked it, at one call for each answer, the gate would hold back ${percent(caught)} of wrong runs.`;
}

/** A finding that holds back fewer runs than this changes little of what the gate's figures say. */
const NOTABLE_SHARE = 0.1;

function heldByFindings({ gates, runs }: Report): string | undefined {
  const commonest = gates.findings.find(({ decides, muted }) => decides && !muted);
  if (!commonest || commonest.runs < NOTABLE_SHARE * runs) return undefined;
  return `Whatever the score, a finding holds back the ${percent(commonest.runs / runs)} of runs in which ${FINDING_MEANINGS[commonest.code]}.`;
}
