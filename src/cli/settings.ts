// Settings as they are typed: NAME=VALUE, where the value is JSON or a list of words.

import { Option } from 'commander';
import { COST_SETTINGS, DEFAULT_SETTINGS } from '../contract/defaults.js';
import { Problem } from '../contract/problem.js';
import type { Settings } from '../contract/settings.js';
import { quoted } from '../contract/text.js';
import { patchSettings, settingIn } from '../service/policies/settings-patch.js';
import { note } from './output.js';

export function setOption(): Option {
  return new Option('--set <name=value>', 'a setting, such as wrongAnswerCost=50; may be repeated').argParser(
    (pair, earlier: string[] = []) => [...earlier, pair],
  );
}

export function patchOf(pairs: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, name, text = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
      if (name === undefined)
        throw new Problem(400, `${quoted(pair)} is not NAME=VALUE: write it as wrongAnswerCost=50`);
      const value = settingIn(text);
      const isWords = ['mutedFindings', 'redact'].includes(name) && typeof value === 'string';
      return [name.trim(), isWords ? value.split(',').filter(Boolean) : value];
    }),
  );
}

/** The defaults, with what `--set` gave. */
export function settingsOf(pairs: readonly string[] = []): Settings {
  const settings = { ...DEFAULT_SETTINGS, ...patchSettings({}, patchOf(pairs)) };
  noteIdleCosts(settings);
  return settings;
}

export function noteIdleCosts(settings: Settings): void {
  const given = COST_SETTINGS.filter((name) => settings[name] !== null);
  if (given.length > 0 && settings.wrongAnswerCost === null)
    note(`warning: until wrongAnswerCost is set, the gates ignore ${given.join(' and ')}`);
}
