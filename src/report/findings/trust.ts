// The answer to an owner's first question: can I trust its confidence?
import type { ScoreBlock } from '../../contract/figures.js';
import type { Report, ReportFinding } from '../../contract/report.js';
import type { ScoreName } from '../../contract/vocabulary.js';
import { ENOUGH_OF_A_VERDICT, ENOUGH_RUNS } from '../aggregate/counting.js';
import { counted, decimal, percent } from '../present/format.js';
import type { Facts } from './rule.js';
import { isSuperseded, SCORE_TITLES } from './scores.js';

type Judgement = [level: Report['trust']['level'], headline: string];

export function trustOf(facts: Facts, findings: readonly ReportFinding[]): Report['trust'] {
  const { score, figures } = facts;
  const { [score]: own, probability } = figures.scores;
  const name = probability && (!own || isSuperseded(facts)) ? 'probability' : score;
  const block = figures.scores[name];
  if (!block) {
    const headline = `There is no telling without ${figures.labelled > 0 ? 'scores' : 'labels'}.`;
    const detail = 'It takes labelled runs with a confidence or calls.';
    return { score, level: 'unknown', headline, detail };
  }
  const isWeak = findings.some(({ code }) => code === 'weak_score');
  const [level, headline]: Judgement = isWeak
    ? ['low', `${SCORE_TITLES[score]} does not tell right from wrong.`]
    : name === 'reported'
      ? judgeConfidence(block, findings)
      : judgeRanking(block, own ? 'calls' : 'answers');
  return { score, level, headline, detail: describe(block, name) + betterScore(block, probability) };
}

/** Whether there are enough runs of both verdicts for AUROC to mean much. */
function isRankable({ n, accuracy }: ScoreBlock): boolean {
  return Math.round(n * Math.min(accuracy, 1 - accuracy)) >= ENOUGH_OF_A_VERDICT;
}

function isShownToRank(block: ScoreBlock): boolean {
  return isRankable(block) && (block.aurocInterval?.low ?? 0) > 0.5;
}

/** The agent claims no chance of its own, so all that can be asked is whether its runs can be put in order. */
function judgeRanking(block: ScoreBlock, by: 'calls' | 'answers'): Judgement {
  if (isShownToRank(block)) return ['partial', `Its ${by} help to tell right from wrong.`];
  return ['unknown', `Its ${by} are not yet shown to tell right from wrong.`];
}

/** A score that is off by this much misleads whoever reads it as a chance. */
const LARGE_GAP = 0.1;

function judgeConfidence(block: ScoreBlock, findings: readonly ReportFinding[]): Judgement {
  const { n, meanScore, accuracy, ece, eceFloor } = block;
  const [title, ranks] = [SCORE_TITLES.reported, isShownToRank(block)];
  const gaps = findings.filter(({ code }) => code === 'overconfident' || code === 'underconfident');
  if (gaps.some(({ data }) => data.intent === null)) {
    const large = Math.abs(meanScore - accuracy) >= LARGE_GAP;
    const off = `${large ? 'far' : 'a little'} too ${meanScore > accuracy ? 'high' : 'low'}`;
    return [
      large && !ranks ? 'low' : 'partial',
      `${title} ${ranks ? 'is informative, but ' : ''}runs ${off}.`,
    ];
  }
  if (n < ENOUGH_RUNS) return ['unknown', 'There are too few labels to tell whether its confidence holds.'];
  // A calibrated score's ECE may pass its noise floor by chance, but hardly ever twice over.
  if (gaps.length > 0 || ece > 2 * eceFloor + 0.02)
    return ['partial', `${title} is right on average, but off in places.`];
  if (ranks) return ['high', `${title} matches how often it is right.`];
  return ['partial', `${title} is right on average, but not yet shown to spot wrong runs.`];
}

function describe(block: ScoreBlock, score: ScoreName): string {
  const runs = counted(block.n, 'labelled run');
  const level = {
    reported: `Over ${runs} it averages ${decimal(block.meanScore)}, and their labels call ${percent(block.accuracy)} correct.`,
    evidence: `The agent gives no confidence, so the calls of ${runs} were scored as evidence.`,
    probability: `The agent gives no confidence, so a probability was fitted to ${runs}.`,
    judge: `A judge scored ${runs}.`,
  }[score];
  if (!isRankable(block)) return level;
  return `${level} It ranks a correct run above a wrong one ${percent(block.auroc)} of the time, where a coin gets 50%.`;
}

/** Skill that differs by less than this is no reason to change scores. */
const CLEARLY_BETTER = 0.02;

function betterScore(own: ScoreBlock, probability: ScoreBlock | null): string {
  if (!probability || (probability.skill ?? 0) < Math.max(0, own.skill ?? 0) + CLEARLY_BETTER) return '';
  return ` The fitted probability is a better guide to the chance of being right (Brier ${decimal(probability.brier, 3)} against ${decimal(own.brier, 3)}).`;
}
