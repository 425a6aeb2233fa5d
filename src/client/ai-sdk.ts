// The entry point of `calibrant/ai-sdk`. It takes only types from `ai`, so it loads without it.
import type { InferToolInput, InferToolOutput, Tool, ToolSet } from 'ai';
import { isAction } from '../decision/decide.js';
import { textOf } from '../scoring/calls/arguments.js';
import { recordUnexecuted, wasApproved } from './ai-sdk-steps.js';
import { HELD, type HeldRun } from './run.js';
import type { Describe, Run, ToolCall } from './types.js';

/** For each tool that needs it, what its calls mean: fields, or a function of its output and input. */
export type Descriptions<Tools extends ToolSet> = {
  [Name in keyof Tools]?: Describe<InferToolOutput<Tools[Name]>, [input: InferToolInput<Tools[Name]>]>;
};

type Description = Describe<unknown, [unknown]>;

/**
 * The same tools, with each of their calls recorded in `run`. A call needs approval where `run.propose` says `ask`,
 * or with `judge`, where `run.judge` does.
 */
export function recordTools<Tools extends ToolSet>(
  run: Run,
  tools: Tools,
  descriptions: NoInfer<Descriptions<Tools>> = {},
  { judge = false } = {},
): Tools {
  const described = new Map(Object.entries(descriptions) as [string, Description][]);
  const recorded = Object.entries(tools).map(([name, tool]) => [
    name,
    recordTool(run, name, tool, judge, described.get(name)),
  ]);
  return Object.fromEntries(recorded);
}

function recordTool(run: Run, name: string, tool: Tool, judge: boolean, description: Description = {}): Tool {
  const original = tool.execute;
  if (!original) return tool;
  const fixed = typeof description === 'function' ? {} : description;
  /** By input, the messages of the step that last asked. A step's calls are all asked about before any is recorded. */
  const waiting = new Map<string, unknown[]>();
  const needsApproval: Tool['needsApproval'] = async (args, options) => {
    const own = tool.needsApproval;
    // The SDK asks again after its pause, and drops an approved call that no longer needs approval.
    if (wasApproved(options) || (typeof own === 'function' ? await own(args, options) : own)) return true;
    const { policy, fields } = (run as HeldRun)[HELD]();
    // A run that only records names no policy.
    if (fields.policy === undefined) return false;
    const proposed = { tool: name, args, kind: fixed.kind };
    const isTwin = waiting.get(textOf(args)) === options.messages;
    waiting.set(textOf(args), options.messages);
    if (isTwin && isAction(policy, proposed)) return true;
    return (judge ? await run.judge({ proposed }) : run.propose(proposed)) === 'ask';
  };
  // Wrapped call by call, to keep the SDK's options, which hold the whole conversation, out of `args`.
  const execute: typeof original = (input, options) => {
    const fields: ToolCall = { ...fixed, approved: wasApproved(options) || undefined };
    async function noteError(output: unknown): Promise<unknown> {
      if (await isShownAsError(tool, { toolCallId: options?.toolCallId, input, output }))
        fields.status ??= 'error';
      return output;
    }
    function work(given: unknown): unknown {
      const returned = original?.call(tool, given, options);
      if (isAsyncIterable(returned)) return relay(returned, noteError);
      return tool.toModelOutput ? Promise.resolve(returned).then(noteError) : returned;
    }
    const describe: Description =
      typeof description === 'function'
        ? (output, given) => ({ ...fields, ...description(output, given) })
        : fields;
    return run.tool(name, work, describe)(input);
  };
  return { ...tool, execute, needsApproval } as Tool;
}

type ToolResult = { toolCallId: string; input: unknown; output: unknown };

/** The SDK asks only after the call has been recorded, so it is asked here as well. */
async function isShownAsError(tool: Tool, result: ToolResult): Promise<boolean> {
  try {
    return (await tool.toModelOutput?.(result))?.type.startsWith('error-') ?? false;
  } catch {
    // The SDK will meet the same fault, and report it.
    return false;
  }
}

function isAsyncIterable(value: unknown): value is AsyncIterable<unknown> {
  return typeof (value as AsyncIterable<unknown> | undefined)?.[Symbol.asyncIterator] === 'function';
}

/** The SDK takes any stream's last part for the result. A run follows only a generator to its end. */
async function* relay(
  parts: AsyncIterable<unknown>,
  onEnd: (last: unknown) => Promise<unknown>,
): AsyncGenerator<unknown> {
  let last: unknown;
  for await (last of parts) yield last;
  await onEnd(last);
}

type Loop = { steps: unknown[]; messages?: unknown[] };

/**
 * Records the conversation, and the calls that no `execute` sees: invalid input, unknown tools, the provider's own tools
 * and denied approvals. Give it as both `prepareStep` and `onFinish`, or call it from yours.
 */
export function recordSteps(run: Run): (loop: Loop) => undefined {
  type Shown = Parameters<typeof recordUnexecuted>;
  return ({ steps, messages }) => void recordUnexecuted(run, steps as Shown[1], messages as Shown[2]);
}

/**
 * A `stopWhen` condition: records as `recordSteps` does, and ends the loop when `next` is `stop` or
 * `escalate`. Passing any condition removes the SDK's own cap on steps, so this one brings a cap along.
 */
export function stopWhen(run: Run, { maxSteps = 20 } = {}): (loop: { steps: unknown[] }) => boolean {
  const record = recordSteps(run);
  return ({ steps }) => {
    record({ steps });
    return run.next() !== 'continue' || steps.length >= maxSteps;
  };
}
