import { MockLanguageModelV3, simulateReadableStream } from 'ai/test';

export const USAGE = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

type ToolCallPart = { type: 'tool-call'; toolCallId: string; toolName: string; input: string };

export function toolCall(toolName: string, input: object): ToolCallPart {
  return { type: 'tool-call', toolCallId: crypto.randomUUID(), toolName, input: JSON.stringify(input) };
}

/** A model that calls these tools, one a step, and then says "done". */
export function modelCalling(toolNames: string[], input: object): MockLanguageModelV3 {
  const left = [...toolNames];
  return new MockLanguageModelV3({
    doGenerate: async () => {
      const name = left.shift();
      return {
        content: [name ? toolCall(name, input) : { type: 'text', text: 'done' }],
        finishReason: { unified: name ? 'tool-calls' : 'stop', raw: undefined },
        usage: USAGE,
        warnings: [],
      };
    },
  });
}

/** A model that gives these parts, a list a step, and then ends. */
export function modelGiving(replies) {
  function next() {
    const content = replies.shift() ?? [];
    const calls = content.some((part) => part.type === 'tool-call' && !part.providerExecuted);
    return { content, finishReason: { unified: calls ? 'tool-calls' : 'stop' }, usage: USAGE, warnings: [] };
  }
  return new MockLanguageModelV3({
    doGenerate: async () => next(),
    doStream: async () => {
      const { content, ...finish } = next();
      return { stream: simulateReadableStream({ chunks: [...content, { type: 'finish', ...finish }] }) };
    },
  });
}
