// What passes over the embedded database's socket: each message is its length, then its bytes.
import type { Socket } from 'node:net';
import { deserialize, serialize } from 'node:v8';

export type Request = {
  sql: string;
  params: unknown[];
  asArrays: boolean;
  /** The statement is part of a transaction, so nobody else may use the database yet. */
  keepTurn: boolean;
};

export type Reply =
  | { rows: unknown[] }
  | { error: { message: string; code: string | undefined } }
  | { channel: string; payload: string };

const HEADER_BYTES = 4;

export function send(socket: Socket, message: Request | Reply): void {
  const body = serialize(message);
  const header = Buffer.allocUnsafe(HEADER_BYTES);
  header.writeUInt32BE(body.length);
  socket.cork();
  socket.write(header);
  socket.write(body);
  socket.uncork();
}

export function receive<Message extends Request | Reply>(
  socket: Socket,
  onMessage: (message: Message) => void,
): void {
  let chunks: Buffer[] = [];
  let buffered = 0;
  let wanted = HEADER_BYTES;
  socket.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    buffered += chunk.length;
    while (buffered >= wanted) {
      const bytes = Buffer.concat(chunks);
      const end = HEADER_BYTES + bytes.readUInt32BE();
      const whole = buffered >= end;
      chunks = [whole ? bytes.subarray(end) : bytes];
      buffered -= whole ? end : 0;
      wanted = whole ? HEADER_BYTES : end;
      if (whole) onMessage(deserialize(bytes.subarray(HEADER_BYTES, end)));
    }
  });
}
