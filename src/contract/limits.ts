export const LIMITS = {
  /** After inflating. */
  requestBytes: 16 * 1024 * 1024,
  requestItems: 100_000,
  runEvents: 20_000,
  jsonDepth: 32,
  nameCharacters: 200,
  /** Longer `goal`, `args` and `output` are cut, with a warning. */
  textCharacters: 4_000,
} as const;
