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
  gatesByIntent: false,
  defaultRecovery: 0.5,
  defaultStop: 0,
  defaultMaxAttempts: 3,
  minRetryYield: 0.05,
  controlShare: 0.05,
  pinnedPolicy: null,
  redact: ['credentials'],
  toolKinds: {},
  mutedFindings: [],
};
