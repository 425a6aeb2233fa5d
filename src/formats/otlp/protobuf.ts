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
const MOST_FIELDS = 1_500_000;
const TOO_MANY_FIELDS = `a span, or what stands around the spans, holds at most ${MOST_FIELDS.toLocaleString('en')} attributes and values`;

/** Decodes a span at a time, so that a request is never in memory as objects. */
export function* protobufSpans(body: Uint8Array, { message, read }: Signal): Generator<Span> {
  const type = root.lookupType(message);
  const around = counter();
  function* within(parent: Uint8Array, wanted: number): Generator<Uint8Array> {
    for (const [field, bytes] of fieldsIn(parent, around)) if (field === wanted) yield bytes;
  }
  try {
    for (const group of within(body, FIELDS.resourceSpans)) {
      const resource = resourceOf(
        decode(RESOURCE, Buffer.concat([...within(group, FIELDS.resource)]), around),
      );
      for (const scope of within(group, FIELDS.scopeSpans))
        for (const span of within(scope, FIELDS.spans)) yield read(decode(type, span, counter()), resource);
    }
  } catch (cause) {
    if (cause instanceof Problem) throw cause;
    throw new Problem(400, `this is not an OTLP request in protobuf (${(cause as Error).message})`, {
      cause,
    });
  }
}

function counter(): () => void {
  let count = 0;
  return () => {
    if (++count > MOST_FIELDS) throw new Problem(413, TOO_MANY_FIELDS);
  };
}

/** The fields of a message that have a length, by their numbers. Nothing is built. */
function* fieldsIn(message: Uint8Array, count: () => void): Generator<[number, Uint8Array]> {
  const reader = protobuf.Reader.create(message);
  while (reader.pos < reader.len) {
    const tag = reader.uint32();
    count();
    if ((tag & 7) === LENGTH_DELIMITED) yield [tag >>> 3, reader.bytes()];
    else reader.skipType(tag & 7);
  }
}

/** As plain objects, shaped like the JSON form, once it is known to be within the limits. */
function decode(type: protobuf.Type, bytes: Uint8Array, count: () => void): unknown {
  function check({ fieldsById }: protobuf.Type, message: Uint8Array, depth: number): void {
    if (depth > protobuf.util.recursionLimit) throw new Problem(413, TOO_DEEP);
    for (const [field, inner] of fieldsIn(message, count)) {
      const innerType = fieldsById[field]?.resolvedType;
      if (innerType instanceof protobuf.Type) check(innerType, inner, depth + 1);
    }
  }
  check(type, bytes, 0);
  return type.toObject(type.decode(bytes), { longs: String });
}

export function encodeMessage(type: 'Response' | 'Status', message: object): Uint8Array<ArrayBuffer> {
  return new Uint8Array(root.lookupType(type).encode(message).finish());
}
