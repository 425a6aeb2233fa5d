import type { Settings } from './settings.js';

export const DEFAULT_SETTINGS: Readonly<Settings> = {
  maxNeedlessRecovery: 0.1,
  maxAcceptedError: null,
  maxFalseStop: 0.05,
  guaranteeLevel: 0.95,
  wrongAnswerCost: null,
  handOverCost: null,
  recoveryCost: null,
  recoveryYield: null,
  costUnit: 'calls',
  judgeGuidance: null,
  judgeShare: 1,
  gatesByIntent: false,
  environment: null,
  defaultRecovery: null,
  defaultStop: 0,
  defaultMaxAttempts: 3,
  minRetryYield: 0.05,
  controlShare: 0.05,
  pinnedPolicy: null,
  redact: ['credentials'],
  toolKinds: {},
  mutedFindings: [],
};

/** The recovery threshold of an agent that has too few runs for a default of its own. */
export const FIRST_RECOVERY = 0.5;

export const COST_SETTINGS = ['wrongAnswerCost', 'handOverCost', 'recoveryCost', 'recoveryYield'] as const;

/** A change to one of these takes a new fit. The others take effect at once. */
export const FITTED_SETTINGS = [
  'maxNeedlessRecovery',
  'maxAcceptedError',
  'maxFalseStop',
  'guaranteeLevel',
  'minRetryYield',
  'toolKinds',
  'defaultRecovery',
  ...COST_SETTINGS,
] as const;
