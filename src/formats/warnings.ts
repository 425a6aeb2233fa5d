import { quoted } from '../contract/text.js';
import type { Warn } from './raw-item.js';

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
