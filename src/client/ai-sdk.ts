// The entry point of `calibrant/ai-sdk`. It takes only types from `ai`, so it loads without it.
import type { InferToolInput, InferToolOutput, ToolSet } from 'ai';
import type { Describe, Run } from './types.js';

/** For each tool that needs it, what its calls mean: fields, or a function of its output and input. */
export type Descriptions<Tools extends ToolSet> = {
  [Name in keyof Tools]?: Describe<InferToolOutput<Tools[Name]>, [input: InferToolInput<Tools[Name]>]>;
};

/** The same tools, with each of their calls recorded in `run`. */
export function recordTools<Tools extends ToolSet>(
  run: Run,
  tools: Tools,
  descriptions: NoInfer<Descriptions<Tools>> = {},
): Tools {
  const described = new Map(Object.entries(descriptions) as [string, Describe<unknown, [unknown]>][]);
  const recorded = Object.entries(tools).map(([name, tool]) => {
    const original = tool.execute;
    if (!original) return [name, tool];
    // Wrapped call by call, to keep the SDK's options, which hold the whole conversation, out of `args`.
    const execute: typeof original = (input, options) =>
      run.tool(name, (given: unknown) => original.call(tool, given, options), described.get(name))(input);
    return [name, { ...tool, execute }];
  });
  return Object.fromEntries(recorded);
}

/**
 * A `stopWhen` condition: ends the loop when `next` is `stop` or `escalate`. Passing any
 * condition removes the SDK's own cap on steps, so this one brings a cap along.
 */
export function stopWhen(run: Run, { maxSteps = 20 } = {}): (loop: { steps: unknown[] }) => boolean {
  return ({ steps }) => run.next() !== 'continue' || steps.length >= maxSteps;
}
