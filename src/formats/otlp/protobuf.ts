import protobuf from 'protobufjs';
import { TOO_DEEP } from '../../contract/fields.js';
import { Problem } from '../../contract/problem.js';
import { resourceOf, type Signal, type Span } from './spans.js';

// The fields of OTLP that are read or written here, under their numbers in the specification.
// A decoder skips the others.
const { root } = protobuf.parse(`
  syntax = "proto3";

  message Resource { repeated KeyValue attributes = 1; }
  message Span {
    bytes traceId = 1;
    bytes spanId = 2;
    bytes parentSpanId = 4;
    string name = 5;
    int32 kind = 6;
    fixed64 startTimeUnixNano = 7;
    fixed64 endTimeUnixNano = 8;
    repeated KeyValue attributes = 9;
    repeated SpanEvent events = 11;
    SpanStatus status = 15;
  }
  message LogRecord {
    fixed64 timeUnixNano = 1;
    repeated KeyValue attributes = 6;
    bytes traceId = 9;
    bytes spanId = 10;
    fixed64 observedTimeUnixNano = 11;
    string eventName = 12;
  }
  message SpanEvent { string name = 2; repeated KeyValue attributes = 3; }
  message SpanStatus { string message = 2; int32 code = 3; }
  message KeyValue { string key = 1; AnyValue value = 2; }
  message AnyValue {
    oneof value {
      string stringValue = 1;
      bool boolValue = 2;
      int64 intValue = 3;
      double doubleValue = 4;
      ArrayValue arrayValue = 5;
      KeyValueList kvlistValue = 6;
      bytes bytesValue = 7;
    }
  }
  message ArrayValue { repeated AnyValue values = 1; }
  message KeyValueList { repeated KeyValue values = 1; }

  message Response { PartialSuccess partialSuccess = 1; }
  message PartialSuccess { int64 rejected = 1; string errorMessage = 2; }
  message Status { string message = 2; }
`);
root.resolveAll();

const RESOURCE = root.lookupType('Resource');
const LENGTH_DELIMITED = 2;

/** The numbers of the fields that lead from a request to its spans, and alike to its log records. */
const FIELDS = { resourceSpans: 1, resource: 1, scopeSpans: 2, spans: 2 };

/** Two bytes can hold an empty message, which takes fifty times that in memory once decoded. */
const MOST_MESSAGES = 1_500_000;

/** Decodes a span at a time, so that a request is never in memory as objects. */
export function* protobufSpans(body: Uint8Array, { message, read }: Signal): Generator<Span> {
  const type = root.lookupType(message);
  const groups = { remaining: MOST_MESSAGES };
  try {
    for (const resourceSpans of messagesIn(body, FIELDS.resourceSpans, groups)) {
      const parts = [...messagesIn(resourceSpans, FIELDS.resource, groups)];
      const resource = resourceOf(decode(RESOURCE, Buffer.concat(parts), groups));
      for (const scopeSpans of messagesIn(resourceSpans, FIELDS.scopeSpans, groups)) {
        for (const span of messagesIn(scopeSpans, FIELDS.spans, groups))
          yield read(decode(type, span, { remaining: MOST_MESSAGES }), resource);
      }
    }
  } catch (cause) {
    if (cause instanceof Problem) throw cause;
    const reason = cause instanceof Error ? cause.message : cause;
    throw new Problem(400, `this is not an OTLP request in protobuf (${reason})`, { cause });
  }
}

function* messagesIn(parent: Uint8Array, field: number, budget: Budget): Generator<Uint8Array> {
  const reader = protobuf.Reader.create(parent);
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    if (tag === ((field << 3) | LENGTH_DELIMITED)) {
      spend(budget);
      yield reader.bytes();
    } else reader.skipType(tag & 7);
  }
}

/** As plain objects, shaped like the JSON form. */
function decode(type: protobuf.Type, bytes: Uint8Array, budget: Budget): unknown {
  countMessages(protobuf.Reader.create(bytes), bytes.length, type, 0, budget);
  return type.toObject(type.decode(bytes), { longs: String });
}

type Budget = { remaining: number };

function spend(budget: Budget): void {
  if (--budget.remaining >= 0) return;
  const most = MOST_MESSAGES.toLocaleString('en');
  throw new Problem(
    413,
    `a span, or what stands around the spans, holds at most ${most} attributes and values`,
  );
}

export function encodeMessage(type: 'Response' | 'Status', message: object): Uint8Array<ArrayBuffer> {
  return new Uint8Array(root.lookupType(type).encode(message).finish());
}

/** Walks the bytes without building anything, and throws at a limit. */
function countMessages(
  reader: protobuf.Reader,
  end: number,
  type: protobuf.Type,
  depth: number,
  budget: Budget,
): void {
  if (depth > protobuf.util.recursionLimit) throw new Problem(413, TOO_DEEP);
  spend(budget);
  while (reader.pos < end) {
    const tag = reader.uint32();
    const inner = type.fieldsById[tag >>> 3]?.resolvedType;
    if (inner instanceof protobuf.Type && (tag & 7) === LENGTH_DELIMITED) {
      const length = reader.uint32();
      countMessages(reader, reader.pos + length, inner, depth + 1, budget);
    } else {
      reader.skipType(tag & 7);
    }
  }
}
