export const LIMITS = {
  /** After inflating. */
  requestBytes: 16 * 1024 * 1024,
  /** What the OTLP specification suggests. Most of a batch is prompts, which are not kept. */
  traceRequestBytes: 64 * 1024 * 1024,
  requestItems: 100_000,
  /** In a request, or in one item of a file. Three bytes of JSON can take sixty once they are built. */
  requestValues: 2_000_000,
  runEvents: 20_000,
  runTurns: 2_000,
  runDecisions: 200,
  /** Its fields and events, as JSON. Scoring, showing, exporting and importing all take this much. */
  runBytes: 24 * 1024 * 1024,
  /** Events leave room for the result, which comes last. */
  eventBytes: 23 * 1024 * 1024,
  jsonDepth: 32,
  nameCharacters: 200,
  /** On one run or one event. */
  signals: 64,
  /** To choose among. */
  attempts: 32,
  /** Longer `goal`, `args`, `output`, `result`, `draft` and turns are cut, with a warning. */
  textCharacters: 4_000,
  /** Of a longer text, what the clients and the importer send: far more of each end than is stored. */
  sentCharacters: 12_000,
} as const;

/** How far a sum of single-precision probabilities may stray past 0 or 1. */
export const ROUNDING = 1e-6;

export function withoutRounding(share: number): number {
  if (share > 1 && share <= 1 + ROUNDING) return 1;
  return share < 0 && share >= -ROUNDING ? 0 : share;
}
