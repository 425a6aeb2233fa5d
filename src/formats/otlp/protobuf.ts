import protobuf from 'protobufjs';
import { TOO_DEEP } from '../../contract/fields.js';
import { Problem } from '../../contract/problem.js';

// The fields of OTLP that are read or written here, under their numbers in the specification.
// A decoder skips the others.
const { root } = protobuf.parse(`
  syntax = "proto3";

  message Request { repeated ResourceSpans resourceSpans = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scopeSpans = 2; }
  message Resource { repeated KeyValue attributes = 1; }
  message ScopeSpans { repeated Span spans = 2; }
  message Span {
    bytes traceId = 1;
    bytes spanId = 2;
    bytes parentSpanId = 4;
    string name = 5;
    fixed64 startTimeUnixNano = 7;
    repeated KeyValue attributes = 9;
    SpanStatus status = 15;
  }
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
    }
  }
  message ArrayValue { repeated AnyValue values = 1; }
  message KeyValueList { repeated KeyValue values = 1; }

  message Response { PartialSuccess partialSuccess = 1; }
  message PartialSuccess { int64 rejectedSpans = 1; string errorMessage = 2; }
  message Status { string message = 2; }
`);
root.resolveAll();

const REQUEST = root.lookupType('Request');
const LENGTH_DELIMITED = 2;

/** Two bytes can hold an empty message, which takes fifty times that in memory once decoded. */
const MOST_MESSAGES = 1_500_000;

/** A request's protobuf form as plain objects, shaped like its JSON form. */
export function decodeRequest(body: Uint8Array): unknown {
  try {
    countMessages(protobuf.Reader.create(body), body.length, REQUEST, 0, { left: MOST_MESSAGES });
    return REQUEST.toObject(REQUEST.decode(body), { longs: String });
  } catch (cause) {
    if (cause instanceof Problem) throw cause;
    const reason = cause instanceof Error ? cause.message : cause;
    throw new Problem(400, `this is not an OTLP trace request in protobuf (${reason})`, { cause });
  }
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
  budget: { left: number },
): void {
  if (depth > protobuf.util.recursionLimit) throw new Problem(413, TOO_DEEP);
  if (--budget.left < 0) {
    const most = MOST_MESSAGES.toLocaleString('en');
    throw new Problem(
      413,
      `a request holds at most ${most} spans, attributes and values: send smaller batches`,
    );
  }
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
