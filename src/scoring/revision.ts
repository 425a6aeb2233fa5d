/** Raise this whenever the same events would give other scores: fitted models and stored summaries rest on it. */
export const SCORER_REVISION = 4;
