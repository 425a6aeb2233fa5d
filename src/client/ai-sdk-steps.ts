// What an AI SDK loop says, and its calls that never reach a tool's `execute`, read from its steps and messages.
// The types are only what is read here, which versions 6 and 7 have in common.
import { HELD, type HeldRun } from './run.js';
import type { Run, ToolCall } from './types.js';

type Part = {
  type: string;
  text?: string;
  toolCallId?: string;
  toolName?: string;
  input?: unknown;
  output?: unknown;
  error?: unknown;
  invalid?: boolean;
  providerExecuted?: boolean;
  approvalId?: string;
  approved?: boolean;
  reason?: string;
  toolCall?: Part;
};
type Message = { role: string; content: string | Part[] };
type Step = { content?: Part[]; response?: { messages?: Message[] } };

/** `denials` holds the ids of those that were recorded before the first step, which may tell of them again. */
type Recorded = { steps: WeakSet<Step>; denials: Set<unknown> };

const recordedByRun = new WeakMap<Run, Recorded>();

/** Each call is recorded once, however often and by whichever callback its step is shown. */
export function recordUnexecuted(run: Run, steps: Step[], messages: Message[] = []): void {
  const recorded = recordedByRun.get(run) ?? { steps: new WeakSet(), denials: new Set() };
  recordedByRun.set(run, recorded);

  // A person's denial comes with the next call of the loop, which begins by telling the model.
  for (const denial of steps.length === 0 ? denialsIn(messages.at(-1)) : []) {
    recorded.denials.add(denial.toolCallId);
    run.record(denied({ ...denial, input: inputOf(denial, messages) }));
  }
  if (steps.length === 0) recordPrompt(run, messages);
  for (const step of steps) {
    if (typeof step !== 'object' || step === null || recorded.steps.has(step)) continue;
    recorded.steps.add(step);
    for (const denial of step === steps[0] ? denialsIn(step.response?.messages?.[0]) : []) {
      if (!recorded.denials.delete(denial.toolCallId)) run.record(denied(denial));
    }
    const parts = step.content ?? [];
    for (const call of callsIn(parts)) run.record(call);
    // The step's own tools have run by now, and its text came before them.
    const since = parts.filter(
      ({ type, providerExecuted }) => /^tool-(result|error)$/.test(type) && !providerExecuted,
    );
    const text = textIn(parts);
    if (text) run.turn('agent', text, Math.max(0, (run as HeldRun)[HELD]().state.events - since.length));
  }
}

const ROLES = { system: 'system', user: 'user', assistant: 'agent' } as const;

/** A loop that goes on with a conversation is given all of it again, and only what the user added is new. */
function recordPrompt(run: Run, messages: Message[]): void {
  const goesOn = (run as HeldRun)[HELD]().fields.turns !== undefined;
  const first = goesOn ? messages.findLastIndex(({ role }) => role !== 'user') + 1 : 0;
  // It goes to the model as the user's, but must not end the turn.
  const { feedback, findings = [] } = goesOn ? run.assess() : {};
  const ours = feedback ? [feedback, ...findings.map(({ message }) => message)] : [];
  const isFeedback = (text: string): boolean => ours.some((each) => text.includes(each));
  for (const { role, content } of messages.slice(first)) {
    const text = typeof content === 'string' ? content : textIn(content);
    if (text && role in ROLES)
      run.turn(isFeedback(text) ? 'system' : ROLES[role as keyof typeof ROLES], text);
  }
}

function textIn(parts: Part[]): string {
  return parts.flatMap(({ type, text }) => (type === 'text' && text) || []).join('\n');
}

function callsIn(parts: Part[]): ToolCall[] {
  const invalid = new Set(parts.flatMap((part) => (part.invalid ? part.toolCallId : [])));
  return parts.flatMap((part): ToolCall[] => {
    const { type, toolName: tool, input: args, output, error, providerExecuted, toolCall } = part;
    if (type === 'tool-approval-response' && toolCall && !part.approved)
      return [{ tool: toolCall.toolName, args: toolCall.input, status: 'rejected', output: part.reason }];
    if (type === 'tool-error' && (providerExecuted || invalid.has(part.toolCallId)))
      return [{ tool, args, status: 'error', output: error }];
    if (type !== 'tool-result' || !providerExecuted) return [];
    return [{ tool, args, output, matches: Array.isArray(output) ? output.length : undefined }];
  });
}

type Options = { toolCallId?: string; messages?: unknown[] };

/** Whether the loop has come back from its pause with a person's yes to this call. */
export function wasApproved({ toolCallId, messages = [] }: Options = {}): boolean {
  const [answers = [], ...earlier] = (messages as Message[]).map(partsOf).reverse();
  const request = earlier.flat().find((part) => part.approvalId && part.toolCallId === toolCallId);
  return answers.some(({ approvalId, approved }) => approved && approvalId === request?.approvalId);
}

function denied({ toolName: tool, input: args, output }: Part): ToolCall {
  return { tool, args, approved: false, output: (output as Part).reason };
}

function partsOf(message: Message | undefined): Part[] {
  return Array.isArray(message?.content) ? message.content : [];
}

function denialsIn(message: Message | undefined): Part[] {
  if (message?.role !== 'tool') return [];
  return partsOf(message).filter(({ output }) => (output as Part | undefined)?.type === 'execution-denied');
}

function inputOf({ toolCallId }: Part, messages: Message[]): unknown {
  const parts = messages.flatMap(partsOf);
  return parts.findLast((part) => part.type === 'tool-call' && part.toolCallId === toolCallId)?.input;
}
