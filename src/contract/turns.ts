// A run's conversation. The service and the client merge it alike.
import { LIMITS } from './limits.js';

export const ROLES = ['user', 'agent', 'system'] as const;

/** `after` counts the run's events before it. */
export type Turn = { role: (typeof ROLES)[number]; text: string; after: number };

export const TOO_MANY_TURNS = `a run holds at most ${LIMITS.runTurns.toLocaleString('en')} turns, so further ones were ignored`;

/**
 * Adds those of `later` that `earlier` lacks, so a post may hold the whole conversation or only its news.
 * A turn that is said twice at one place counts twice only if one post holds both.
 */
export function mergeTurns(earlier: Turn[] = [], later: Turn[], onFull: () => void): Turn[] {
  const keyOf = ({ role, text, after }: Turn): string => `${after} ${role} ${text}`;
  const held = new Map<string, number>();
  for (const key of earlier.map(keyOf)) held.set(key, (held.get(key) ?? 0) + 1);
  const added = later.filter((turn) => {
    const count = held.get(keyOf(turn)) ?? 0;
    held.set(keyOf(turn), count - 1);
    return count <= 0;
  });
  const room = LIMITS.runTurns - earlier.length;
  if (added.length > room) onFull();
  return earlier.concat(added.slice(0, room)).sort((a, b) => a.after - b.after);
}

/** Without what was said after the reply that is the run's result, such as the user's thanks. */
export function turnsUpToResult({ turns = [], result }: { turns?: Turn[]; result?: unknown }): Turn[] {
  const end = turns.findLastIndex(({ role }) => role === 'agent') + 1;
  return end > 0 && turns[end - 1]?.text === result ? turns.slice(0, end) : turns;
}
