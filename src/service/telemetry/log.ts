import { destination, type Logger, pino, stdTimeFunctions } from 'pino';
import { codeOf } from '../../contract/problem.js';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** JSON lines on stderr. */
export function createLog(level: LogLevel): Logger {
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, base: null, timestamp: stdTimeFunctions.isoTime, formatters }, destination(2));
}

const STACK_FRAME = /^ {4}at .*(file:|node:|\/).*:\d+:\d+\)?$/;

/** An error without its message, which may quote a query's parameters and so users' text. */
export function describeError(error: unknown): { type: string; code?: string | undefined; stack?: string[] } {
  if (!(error instanceof Error)) return { type: typeof error };
  const frames = (error.stack ?? '').replace(error.message, '').split('\n');
  const stack = frames.filter((line) => STACK_FRAME.test(line)).map((line) => line.trim());
  return { type: error.name, code: codeOf(error), stack };
}
