// The answer to an owner's first question: can I trust its confidence?
import type { ScoreBlock } from '../../contract/figures.js';
import type { Report, ReportFinding } from '../../contract/report.js';
import type { ScoreName } from '../../contract/vocabulary.js';
import { ENOUGH_RUNS } from '../aggregate/counting.js';
import { counted, decimal, percent } from '../present/format.js';
import { type Facts, isSuperseded, SCORE_TITLES } from './rule.js';
import { isRankable } from './scores.js';

type Trust = Report['trust'];
type Judgement = Pick<Trust, 'level' | 'headline'>;

/** A score that is off by this much misleads whoever reads it as a chance. */
const LARGE_GAP = 0.1;

/** A calibrated score's ECE may pass its noise floor by chance, but hardly ever twice over. */
function isOffInPlaces({ ece, eceFloor }: ScoreBlock): boolean {
  return ece > 2 * eceFloor + 0.02;
}

export function trustOf({ figures, score }: Facts, findings: readonly ReportFinding[]): Trust {
  const block = figures.scores[score];
  const { probability } = figures.scores;
  if (probability && (!block || isSuperseded({ figures, score }))) {
    const judgement = judgeRanking(probability, block ? 'calls' : 'answers');
    return { score, ...judgement, detail: describe(probability, 'probability') };
  }
  if (!block) return { score, level: 'unknown', ...whyUnknown(figures) };
  const weak = findings.some(({ code }) => code === 'weak_score');
  const judgement = weak
    ? { level: 'low' as const, headline: `${SCORE_TITLES[score]} does not tell right from wrong.` }
    : score === 'reported'
      ? judgeConfidence(block, findings)
      : judgeRanking(block, 'calls');
  return {
    score,
    ...judgement,
    detail: `${describe(block, score)}${betterScore(block, probability)}`,
  };
}

function whyUnknown({ runs, labelled }: Facts['figures']): Pick<Trust, 'headline' | 'detail'> {
  if (runs === 0)
    return { headline: 'There are no runs to judge.', detail: 'Post some, or widen the filters.' };
  if (labelled === 0) {
    return {
      headline: 'There is no telling without labels.',
      detail: `Of ${counted(runs, 'run')}, none has an independent verdict. Label a random sample of them.`,
    };
  }
  return {
    headline: 'The labelled runs have no scores.',
    detail:
      "Post each run's confidence, its result, or its tool calls as events. Results count once about 100 runs are labelled.",
  };
}

function isShownToRank(block: ScoreBlock): boolean {
  return isRankable(block) && (block.aurocInterval?.low ?? 0) > 0.5;
}

/** The agent claims no chance of its own, so all that can be asked is whether its runs can be put in order. */
function judgeRanking(block: ScoreBlock, by: 'calls' | 'answers'): Judgement {
  return isShownToRank(block)
    ? { level: 'partial', headline: `Its ${by} help to tell right from wrong.` }
    : { level: 'unknown', headline: `Its ${by} are not yet shown to tell right from wrong.` };
}

function judgeConfidence(block: ScoreBlock, findings: readonly ReportFinding[]): Judgement {
  const title = SCORE_TITLES.reported;
  const gaps = findings.filter(({ code }) => code === 'overconfident' || code === 'underconfident');
  const overall = gaps.find(({ data }) => data.intent === null);
  const ranks = isShownToRank(block);
  if (overall) {
    const large = Math.abs(block.meanScore - block.accuracy) >= LARGE_GAP;
    const off = `${large ? 'far' : 'a little'} too ${overall.code === 'overconfident' ? 'high' : 'low'}`;
    if (ranks) return { level: 'partial', headline: `${title} is informative, but runs ${off}.` };
    return { level: large ? 'low' : 'partial', headline: `${title} runs ${off}.` };
  }
  if (block.n < ENOUGH_RUNS) return { level: 'unknown', headline: 'There are too few labels to tell.' };
  if (gaps.length > 0 || isOffInPlaces(block)) {
    return { level: 'partial', headline: `${title} is right on average, but off in places.` };
  }
  if (ranks) return { level: 'high', headline: `${title} matches how often it is right.` };
  return {
    level: 'partial',
    headline: `${title} is right on average, but not yet shown to spot wrong runs.`,
  };
}

function describe(block: ScoreBlock, score: ScoreName): string {
  const { n, meanScore, accuracy, auroc } = block;
  const level = {
    reported: `Over ${counted(n, 'labelled run')} it averages ${decimal(meanScore)}, and their labels call ${percent(accuracy)} correct.`,
    evidence: `The agent gives no confidence, so the calls of ${counted(n, 'labelled run')} were scored as evidence.`,
    probability: `The agent gives no confidence, so a probability was fitted to ${counted(n, 'labelled run')}.`,
  }[score];
  if (!isRankable(block)) return level;
  return `${level} It ranks a correct run above a wrong one ${percent(auroc)} of the time, where a coin gets 50%.`;
}

/** Skill that differs by less than this is no reason to change scores. */
const CLEARLY_BETTER = 0.02;

function betterScore(own: ScoreBlock, probability: ScoreBlock | null): string {
  if (!probability || (probability.skill ?? 0) < Math.max(0, own.skill ?? 0) + CLEARLY_BETTER) return '';
  return ` The fitted probability is a better guide to the chance of being right (Brier ${decimal(probability.brier, 3)} against ${decimal(own.brier, 3)}).`;
}
