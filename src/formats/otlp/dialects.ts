// Where each tracing library puts what. One span may mix dialects, so each fact is taken from the
// first row that has it.
import {
  attribute,
  eventAsMessage,
  inEvent,
  marked,
  type Read,
  setting,
  spreadList,
  spreadMessages,
  traceloopArguments,
  unlessEmpty,
  unwrapped,
  usage,
} from './attributes.js';
import type { Span } from './spans.js';

/** A `step` is any part of the work, or the whole of it. A `copy` repeats calls that have spans of their own. */
export type SpanRole = 'tool' | 'retrieval' | 'agent' | 'step' | 'model' | 'copy';

/** A call has the first sort, and any other span the second. `error` is empty for a failure with no message. */
type CallFact = 'tool' | 'callId' | 'args' | 'returned' | 'exitCode';
type WorkFact = 'prompt' | 'instructions' | 'answer' | 'inputTokens' | 'outputTokens';
export type Fact = CallFact | WorkFact | 'error' | 'version' | 'environment';

type Dialect = { role?: Read<SpanRole> } & Partial<Record<Fact, Read>>;

/** For a library that records the input and the output of every span alike. */
function alike(input: string, output: string): Dialect {
  const [args, returned] = [attribute(input), attribute(output)];
  return { args, prompt: args, returned, answer: returned };
}

const DIALECTS: Record<string, Dialect> = {
  // A server's span has the client's for its parent, and that holds the arguments. One that holds them itself may be the only record.
  MCP: {
    role: ({ isServer, parent, attributes }) => {
      const isBare = attributes.has('mcp.method.name') && !attributes.has('gen_ai.tool.call.arguments');
      return isServer && parent && isBare ? 'copy' : undefined;
    },
  },
  // It calls a prompt template `chat`, so it stands before the conventions.
  LangSmith: {
    role: marked('langsmith.span.kind', {
      tool: 'tool',
      retrieval: 'retriever',
      step: 'chain prompt',
      model: 'llm',
    }),
    // In Python, a tool's arguments are a `repr` under `input`.
    args: unwrapped('gen_ai.prompt', 'input'),
    returned: unwrapped('gen_ai.completion', 'output'),
    prompt: attribute('gen_ai.prompt'),
    answer: unlessEmpty(attribute('gen_ai.completion')),
  },
  'Google ADK': {
    role: ({ attributes }) => {
      if (attributes.get('gen_ai.tool.name') === '(merged tools)') return 'copy';
      const isModel =
        attributes.has('gcp.vertex.agent.llm_request') && attributes.has('gen_ai.request.model');
      return isModel ? 'model' : undefined;
    },
    args: unlessEmpty(attribute('gcp.vertex.agent.tool_call_args')),
    returned: unlessEmpty(unwrapped('gcp.vertex.agent.tool_response', 'result')),
    prompt: unlessEmpty(attribute('gcp.vertex.agent.llm_request')),
    answer: unlessEmpty(attribute('gcp.vertex.agent.llm_response')),
  },
  'GenAI conventions': {
    role: marked('gen_ai.operation.name', {
      tool: 'execute_tool',
      retrieval: 'retrieval',
      agent: 'invoke_agent invoke_workflow',
      model: 'chat generate_content text_completion',
    }),
    tool: attribute('gen_ai.tool.name'),
    callId: attribute('gen_ai.tool.call.id'),
    exitCode: attribute('process.exit.code', 'process.exit_code', 'command.exit_code', 'exit_code'),
    instructions: attribute('gen_ai.system_instructions'),
    args: attribute('gen_ai.tool.call.arguments', 'gen_ai.retrieval.query.text'),
    returned: attribute('gen_ai.tool.call.result', 'gen_ai.retrieval.documents'),
    prompt: attribute('gen_ai.input.messages'),
    answer: attribute('gen_ai.output.messages'),
    inputTokens: attribute('gen_ai.usage.input_tokens', 'gen_ai.usage.prompt_tokens'),
    outputTokens: attribute('gen_ai.usage.output_tokens', 'gen_ai.usage.completion_tokens'),
    version: setting('service.version'),
    environment: setting('deployment.environment.name', 'deployment.environment'),
  },
  'GenAI conventions, in an event': {
    prompt: inEvent('gen_ai.client.inference.operation.details', 'gen_ai.input.messages'),
    answer: inEvent('gen_ai.client.inference.operation.details', 'gen_ai.output.messages'),
  },
  OpenInference: {
    role: marked('openinference.span.kind', {
      tool: 'TOOL',
      retrieval: 'RETRIEVER',
      agent: 'AGENT',
      step: 'CHAIN',
      model: 'LLM',
    }),
    tool: attribute('tool.name'),
    callId: attribute('tool_call.id', 'tool.id'),
    ...alike('input.value', 'output.value'),
    inputTokens: attribute('llm.token_count.prompt'),
    outputTokens: attribute('llm.token_count.completion'),
  },
  'OpenInference, spread over attributes': {
    returned: (span) => spreadList(span, /^retrieval\.documents\.(\d+)\.document\.(\w+)$/),
    prompt: spreadMessages('llm.input_messages'),
    answer: spreadMessages('llm.output_messages'),
  },
  'AI SDK 6': {
    role: marked('ai.operationId', {
      tool: 'ai.toolCall',
      agent: 'ai.generateText ai.streamText',
      model: 'ai.generateText.doGenerate ai.streamText.doStream',
    }),
    tool: attribute('ai.toolCall.name'),
    callId: attribute('ai.toolCall.id'),
    args: attribute('ai.toolCall.args'),
    returned: attribute('ai.toolCall.result'),
    prompt: attribute('ai.prompt', 'ai.prompt.messages'),
    answer: attribute('ai.response.text'),
  },
  'Pydantic AI': {
    // Before the conventions had operations, a tool's name was all that marked a call.
    role: ({ attributes }) =>
      attributes.has('pydantic_ai.all_messages')
        ? 'agent'
        : attributes.has('gen_ai.tool.name')
          ? 'tool'
          : undefined,
    args: attribute('tool_arguments'),
    returned: attribute('tool_response'),
    prompt: attribute('pydantic_ai.all_messages'),
    answer: attribute('final_result'),
    inputTokens: attribute('gen_ai.aggregated_usage.input_tokens'),
    outputTokens: attribute('gen_ai.aggregated_usage.output_tokens'),
  },
  Strands: {
    args: inEvent('gen_ai.tool.message', 'content'),
    returned: eventAsMessage('gen_ai.choice', 'message', { role: 'tool', tool_call_id: '' }),
    prompt: eventAsMessage('gen_ai.user.message', 'content', { role: 'user' }),
    answer: eventAsMessage('gen_ai.choice', 'message', { role: 'assistant' }),
    error: ({ attributes }) => (attributes.get('gen_ai.tool.status') === 'error' ? '' : undefined),
  },
  Traceloop: {
    role: marked('traceloop.span.kind', { tool: 'tool', agent: 'agent workflow', step: 'task' }),
    tool: attribute('traceloop.entity.name'),
    args: (span) => traceloopArguments(attribute('traceloop.entity.input')(span)),
    returned: unwrapped('traceloop.entity.output', 'output', 'kwargs'),
    prompt: attribute('traceloop.entity.input'),
    answer: unwrapped('traceloop.entity.output', 'outputs', 'kwargs'),
  },
  "Traceloop's model calls": {
    role: marked('llm.request.type', { model: 'chat completion' }),
    prompt: spreadMessages('gen_ai.prompt'),
    answer: spreadMessages('gen_ai.completion'),
  },
  Langfuse: {
    role: marked('langfuse.observation.type', {
      tool: 'tool',
      retrieval: 'retriever',
      agent: 'agent',
      step: 'chain span',
      model: 'generation',
    }),
    ...alike('langfuse.observation.input', 'langfuse.observation.output'),
    error: ({ attributes }) =>
      attributes.get('langfuse.observation.level') === 'ERROR'
        ? (attributes.get('langfuse.observation.status_message') ?? '')
        : undefined,
    inputTokens: usage('langfuse.observation.usage_details', /^(input|input_tokens|prompt_?tokens)$/i),
    outputTokens: usage('langfuse.observation.usage_details', /^(output|output_tokens|completion_?tokens)$/i),
    version: setting('langfuse.release'),
    environment: setting('langfuse.environment'),
  },
  MLflow: {
    role: marked('mlflow.spanType', {
      tool: 'TOOL',
      retrieval: 'RETRIEVER',
      agent: 'AGENT WORKFLOW',
      step: 'CHAIN UNKNOWN',
      model: 'LLM CHAT_MODEL',
    }),
    ...alike('mlflow.spanInputs', 'mlflow.spanOutputs'),
    inputTokens: usage('mlflow.chat.tokenUsage', /^input_tokens$/),
    outputTokens: usage('mlflow.chat.tokenUsage', /^output_tokens$/),
  },
};

const ROWS = Object.values(DIALECTS);

export function factOf(span: Span, fact: 'role'): SpanRole | undefined;
export function factOf(span: Span, fact: Fact): unknown;
export function factOf(span: Span, fact: Fact | 'role'): unknown {
  for (const dialect of ROWS) {
    const value = dialect[fact]?.(span);
    if (value !== undefined) return value;
  }
  return undefined;
}

/** The same for the spans of one library, and of one end of an MCP connection. */
export function libraryOf(span: Span): string {
  const row = ROWS.findIndex(({ role }) => role?.(span));
  return span.attributes.has('mcp.method.name') ? `${row} mcp ${span.isServer}` : `${row}`;
}
