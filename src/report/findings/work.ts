// Work that was left undone, went wrong, or was done for nothing.
import type { Waste } from '../../contract/report.js';
import { wilsonInterval } from '../../statistics/bounds/intervals.js';
import { ENOUGH_RUNS } from '../aggregate/counting.js';
import { counted, named, percent, whole } from '../present/format.js';
import type { Rules } from './rule.js';

/** Wider than 95%, since every finding is tried. */
const SIGN_Z = 2.5;
/** Higher than half, since a check often fails a few times before the work is right. */
const NEARLY_ALWAYS = 0.9;
/** Some calls fail in all honest work. Past this share of this many, it is worth a look. */
const MUCH_WASTE = { share: 0.2, calls: 50 };

export const WORK_RULES = {
  unverified({ figures }) {
    const fired = figures.gates.findings.find(({ code }) => code === 'unverified');
    if (!fired) return null;
    const message = `${counted(fired.runs, 'run')} ended without a verdict from a required check after the last edit.`;
    const advice = 'Make sure that the check is wired in, runs last, and is posted as an event of its kind.';
    return { message, advice, data: { count: fired.runs } };
  },

  /** Findings of an assessment that surely fire on wrong runs at least twice as often as on correct ones. */
  warning_sign: ({ figures }) =>
    figures.gates.findings.flatMap(({ code, correct, wrong, caught, disturbed }) => {
      const onCorrect = wilsonInterval({ count: correct, n: figures.correct }, SIGN_Z);
      const onWrong = wilsonInterval({ count: wrong, n: figures.labelled - figures.correct }, SIGN_Z);
      if (onWrong.low <= onCorrect.high || (caught ?? 0) < 2 * (disturbed ?? 0)) return [];
      const message = `The finding ${named(code)} shows in ${percent(caught)} of wrong runs, and ${percent(disturbed)} of correct ones.`;
      const advice = "Put the finding's message into the agent's next prompt, so that it can change course.";
      return { message, advice, data: { finding: code, caught, disturbed } };
    }),

  failing_tool: ({ figures }) =>
    figures.tools
      .filter(({ calls, failed }) => calls >= ENOUGH_RUNS && failed >= NEARLY_ALWAYS * calls)
      .map(({ tool, calls, failed }) => ({
        message: `Tool ${named(tool)} failed in ${whole(failed)} of its ${counted(calls, 'call')}.`,
        advice: 'Mend the tool, or the instructions that lead the agent to call it that way.',
        data: { tool, calls, failed },
      })),

  wasted_calls({ figures: { waste, tools, stages } }) {
    const share = waste.wasted / waste.calls;
    if (waste.calls < MUCH_WASTE.calls || share < MUCH_WASTE.share) return null;
    const [tool, stage] = [mostWasteful(tools), mostWasteful(stages)];
    const partOf = ({ wasted, calls }: Waste): string => `${whole(wasted)} of ${counted(calls, 'call')}`;
    const places = [
      stage && `stage ${named(stage.stage)} (${partOf(stage)})`,
      tool && `tool ${named(tool.tool)} (${partOf(tool)})`,
    ];
    const message = `${percent(share)} of calls were wasted: ${whole(waste.repeated)} repeated an earlier call, and ${whole(waste.failed)} failed.`;
    const advice = `Start with ${places.filter(Boolean).join(' and ') || 'the longest runs'}.`;
    return { message, advice, data: { ...waste, tool: tool?.tool ?? null, stage: stage?.stage ?? null } };
  },
} satisfies Rules;

function mostWasteful<Row extends Waste>(rows: readonly Row[]): Row | undefined {
  return rows.filter(({ wasted }) => wasted > 0).sort((a, b) => b.wasted - a.wasted)[0];
}
