// Where each tracing library puts what. One span may mix dialects, so each fact is taken from the
// first row that has it.

import { lexicon } from '../../scoring/words.js';
import { asObject, asText, isObject } from '../json/object.js';
import { HIDDEN, inEvent, type Read, type Span, spreadList, structureOf } from './spans.js';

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

// The ways in which a fact can be written on a span, of which the table is made.

/** The first of these attributes that has a value. */
function attribute(...keys: string[]): Read {
  return ({ attributes }) =>
    keys.map((key) => attributes.get(key) ?? HIDDEN).find((value) => value !== HIDDEN);
}

/** The same for one that the span's resource may have instead. */
function setting(...keys: string[]): Read {
  return (span) => attribute(...keys)(span) ?? attribute(...keys)({ ...span, attributes: span.resource });
}

/** Google's ADK writes an empty object where content is switched off, and LangSmith for work that failed. */
function unlessEmpty(read: Read): Read {
  return (span) => [read(span)].find((value) => value !== '{}');
}

/** The role among whose words the attribute's value is, which MLflow writes as JSON. */
function marked<Role extends string>(key: string, roles: Partial<Record<Role, string>>): Read<Role> {
  const byMark = lexicon(roles);
  return ({ attributes }) => byMark.get(asText(structureOf(attributes.get(key))));
}

/** An event whose name gives the role, and whose attribute is text or a list of content blocks. */
function eventAsMessage(name: string, key: string, message: object): Read {
  return (span) => {
    const content = inEvent(name, key)(span);
    const blocks = structureOf(content);
    return content ? { ...message, content: Array.isArray(blocks) ? blocks : content } : undefined;
  };
}

/** The `field` of an object that holds nothing else but `beside`. Any other value stays as it is. */
function unwrapped(key: string, field: string, beside?: string): Read {
  return (span) => {
    const value = attribute(key)(span);
    const wrapper = asObject(structureOf(value));
    const wraps = field in wrapper && Object.keys(wrapper).every((name) => name === field || name === beside);
    return wraps ? wrapper[field] : value;
  };
}

/** A count among several in one attribute. */
function usage(key: string, name: RegExp): Read {
  return ({ attributes }) =>
    Object.entries(asObject(structureOf(attributes.get(key)))).find(([field]) => name.test(field))?.[1];
}

/** Messages spread over attributes such as `PREFIX.0.role` and `PREFIX.0.content`. */
function spreadMessages(prefix: string): Read {
  const pattern = new RegExp(String.raw`^${prefix}\.(\d+)\.(?:message\.)?(.+)`);
  return (span) =>
    spreadList(span, pattern)?.map((fields) => {
      const named = (name: RegExp): unknown[] =>
        Object.keys(fields).flatMap((key) => (name.test(key) ? [fields[key]] : []));
      const content = named(/^content(s\.\d+\.message_content\.text)?$/);
      const calls = named(/^tool_calls\.\d+\.(tool_call\.function\.)?name$/).map((name) => ({ name }));
      return { role: fields.role, content, tool_calls: calls };
    });
}

/** Without what Traceloop wraps around them. In LangChain that changes with every step, and would hide a repeat. */
function traceloopArguments(given: unknown): unknown {
  const input = structureOf(given);
  if (!isObject(input)) return given;
  if ('input_str' in input) return input.inputs ?? input.input_str;
  if (!Array.isArray(input.args)) return given;
  if (input.args.length === 0) return input.kwargs;
  return input.args.length === 1 && Object.keys(asObject(input.kwargs)).length === 0 ? input.args[0] : given;
}
