import { Problem, quoted } from '../contract/problem.js';
import { isObject, type JsonObject } from './json/object.js';

export type ItemKind = 'runs' | 'events' | 'labels';

/** Where an item starts: its line, from 1, in formats that have lines, and its file where there are several. */
export type Place = { line?: number | undefined; file?: string | undefined };

/** What a reader yields for each run, event or label in its input, before validation. */
export type RawItem = ({ value: unknown } | { problem: { field: string | null; message: string } }) & Place;

export type FileItem = { kind: ItemKind; raw: RawItem };

/** Opened input, whose items can be read any number of times. */
export type Items = {
  read: () => AsyncIterable<FileItem>;
  /** The fingerprints of its runs' ids. None where those are made here, or where one run is meant to span several items. */
  ids?: number[] | undefined;
};

/** Readers report what they passed over or assumed through this. Of several messages on one `topic`, the first is shown. */
export type Warn = (message: string, topic?: string) => void;

/** A file that says nothing of any run. In a folder it is passed over, since it may be a summary or a config. */
export class Unrecognised extends Problem {
  constructor(message: string) {
    super(422, message);
  }
}

export function objectIn(raw: RawItem | undefined): JsonObject | undefined {
  return raw && 'value' in raw && isObject(raw.value) ? raw.value : undefined;
}

export function describePlace({ file, line }: Place): string {
  return [file, line && `line ${line}`].filter(Boolean).join(', ');
}

/** A message, after the place that it is about. */
export function placed(place: Place, message: string): string {
  return [describePlace(place), message].filter(Boolean).join(': ');
}

export type Warnings = { warn: Warn; list: () => string[] };

const MOST_WARNINGS = 20;

/** Says each thing once, and only so many things: a fault is usually the same in every item. */
export function createWarnings(onWarning?: Warn): Warnings {
  const seen = new Map<string, string>();
  return {
    warn(message, topic = message) {
      if (seen.size >= MOST_WARNINGS || seen.has(topic)) return;
      seen.set(topic, message);
      onWarning?.(message);
    },
    list: () => [...seen.values()],
  };
}

export function listed(names: string[], most = 12): string {
  const shown = names.slice(0, most).map(quoted).join(', ');
  return names.length > most ? `${shown}, …` : shown;
}
