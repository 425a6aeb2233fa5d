// Claude Code's log of a session, as a hook finds it.
import { createReadStream } from 'node:fs';
import { homedir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { asText, type JsonObject, shortened } from '../formats/json/object.js';
import { streamNdjson } from '../formats/json/stream.js';
import { objectIn } from '../formats/raw-item.js';
import { claudeCodeLines } from '../formats/sources/logs.js';
import { readTranscript } from '../formats/transcripts/transcript.js';

/** `release` is Claude Code's own. A log that `lags` did not hold the answer, and may lack more. */
export type SessionLog = { fields: JsonObject; messages: JsonObject[]; release: string; lags?: boolean };

/** The log is written in the background, several times a second. */
const LAG = { most: 2_000, step: 200 };

/** Waits for the log to end on the agent's `answer`, and adds that if it does not. */
export async function readSessionLog(path: string, answer: string): Promise<SessionLog> {
  const deadline = Date.now() + LAG.most;
  for (; ; await sleep(LAG.step)) {
    const log = await readOnce(path);
    const said = asText(readTranscript(log.messages.slice(-1)).result).trim();
    if (answer === '' || (said !== '' && answer.trim().endsWith(said.slice(-100)))) return log;
    if (Date.now() >= deadline)
      return { ...log, messages: [...log.messages, { role: 'assistant', content: answer }], lags: true };
  }
}

async function readOnce(path: string): Promise<SessionLog> {
  const session: JsonObject = {};
  const log: Omit<SessionLog, 'fields'> = { messages: [], release: '' };
  const messagesOf = claudeCodeLines(true, session);
  for await (const raw of streamNdjson(createReadStream(path.replace(/^~/, homedir()), 'utf8'), () => {})) {
    // A line that cannot be read is one that is still being written.
    const line = objectIn(raw) ?? {};
    log.messages.push(...messagesOf(line).map(shortened));
    log.release = asText(line.version) || log.release;
  }
  if (log.messages.length === 0) throw new Error(`${path} holds no message`);
  const { id, at, version } = session;
  return { ...log, fields: { id, at, version } };
}
