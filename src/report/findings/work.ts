// Work that was left undone, or done for nothing.
import type { ReportFinding, Waste } from '../../contract/report.js';
import { counted, named, percent, whole } from '../wording.js';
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
