// Work that was left undone, went wrong, or was done for nothing.
import type { ReportFinding, Waste } from '../../contract/report.js';
import { wilsonInterval } from '../../statistics/bounds/intervals.js';
import { ENOUGH_RUNS } from '../aggregate/counting.js';
import { counted, named, percent, whole } from '../present/format.js';
import type { Facts } from './rule.js';

export function unverified({ figures }: Facts): ReportFinding[] {
  const fired = figures.gates.findings.find(({ code }) => code === 'unverified');
  if (!fired) return [];
  return [
    {
      code: 'unverified',
      message: `${counted(fired.runs, 'run')} ended without a verdict from a required check after the last edit.`,
      advice: 'Make sure that the check is wired in, runs last, and is posted as an event of its kind.',
      data: { count: fired.runs },
    },
  ];
}

/** Wider than 95%, since every finding is tried. */
const SIGN_Z = 2.5;

/** Findings of an assessment that surely fire on wrong runs at least twice as often as on correct ones. */
export function warningSigns({ figures }: Facts): ReportFinding[] {
  return figures.gates.findings
    .filter(({ correct, wrong, caught, disturbed }) => {
      const onCorrect = wilsonInterval({ count: correct, n: figures.correct }, SIGN_Z);
      const onWrong = wilsonInterval({ count: wrong, n: figures.labelled - figures.correct }, SIGN_Z);
      return onWrong.low > onCorrect.high && (caught ?? 0) >= 2 * (disturbed ?? 0);
    })
    .map(({ code, caught, disturbed }) => ({
      code: 'warning_sign',
      message: `The finding ${named(code)} shows in ${percent(caught)} of wrong runs, and ${percent(disturbed)} of correct ones.`,
      advice: "Put the finding's message into the agent's next prompt, so that it can change course.",
      data: { finding: code, caught, disturbed },
    }));
}

/** Higher than half, since a check often fails a few times before the work is right. */
const NEARLY_ALWAYS = 0.9;

export function failingTools({ figures }: Facts): ReportFinding[] {
  return figures.tools
    .filter(({ calls, failed }) => calls >= ENOUGH_RUNS && failed >= NEARLY_ALWAYS * calls)
    .map(({ tool, calls, failed }) => ({
      code: 'failing_tool',
      message: `Tool ${named(tool)} failed in ${whole(failed)} of its ${counted(calls, 'call')}.`,
      advice: 'Mend the tool, or the instructions that lead the agent to call it that way.',
      data: { tool, calls, failed },
    }));
}

const ENOUGH_CALLS = 50;

/** Some calls fail in all honest work. Past this share, it is worth a look. */
const MUCH_WASTE = 0.2;

export function wastedCalls({ figures: { waste, tools, stages } }: Facts): ReportFinding[] {
  const share = waste.wasted / waste.calls;
  if (waste.calls < ENOUGH_CALLS || share < MUCH_WASTE) return [];
  const [tool, stage] = [mostWasteful(tools), mostWasteful(stages)];
  const places = [
    ...(stage ? [`stage ${named(stage.stage)} (${partOf(stage)})`] : []),
    ...(tool ? [`tool ${named(tool.tool)} (${partOf(tool)})`] : []),
  ];
  return [
    {
      code: 'wasted_calls',
      message: `${percent(share)} of calls were wasted: ${whole(waste.repeated)} repeated an earlier call, and ${whole(waste.failed)} failed.`,
      advice: places.length > 0 ? `Start with ${places.join(' and ')}.` : 'Look at the longest runs first.',
      data: { ...waste, tool: tool?.tool ?? null, stage: stage?.stage ?? null },
    },
  ];
}

function mostWasteful<Row extends Waste>(rows: readonly Row[]): Row | undefined {
  return rows.filter(({ wasted }) => wasted > 0).sort((a, b) => b.wasted - a.wasted)[0];
}

function partOf({ wasted, calls }: Waste): string {
  return `${whole(wasted)} of ${counted(calls, 'call')}`;
}
