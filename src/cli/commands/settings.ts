import { type Command, Option } from 'commander';
import { COST_SETTINGS, DEFAULT_SETTINGS } from '../../contract/defaults.js';
import { Problem, quoted } from '../../contract/problem.js';
import type { Settings } from '../../contract/settings.js';
import { patchSettings, settingIn } from '../../service/policies/settings-patch.js';
import { note, print, printJson } from '../output.js';
import { agentPath, callForJson, type Remote } from '../remote.js';
import { forAgent } from './reads.js';

export function defineSettings(command: Command): void {
  forAgent(command)
    .argument('[changes...]', 'NAME=VALUE, such as wrongAnswerCost=50; null resets one')
    .option('--json', 'print them as JSON')
    .action(async (agent: string, changes: string[], flags: Remote & { json?: boolean }) => {
      const change = { method: 'PATCH', body: JSON.stringify(patchOf(changes)) } as const;
      const request = { path: agentPath(agent, 'settings'), ...(changes.length > 0 && change) };
      const settings = await callForJson<Settings>(flags, request);
      noteIdleCosts(settings);
      const lines = Object.entries(settings).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
      await (flags.json ? printJson(settings) : print(lines.join('\n')));
    });
}

// Settings as they are typed: NAME=VALUE, where the value is JSON or a list of words.

export function setOption(): Option {
  return new Option('--set <name=value>', 'a setting, such as wrongAnswerCost=50; may be repeated').argParser(
    (pair, earlier: string[] = []) => [...earlier, pair],
  );
}

function patchOf(pairs: readonly string[]): Record<string, unknown> {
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

function noteIdleCosts(settings: Settings): void {
  const given = COST_SETTINGS.filter((name) => settings[name] !== null);
  if (given.length > 0 && settings.wrongAnswerCost === null)
    note(`warning: until wrongAnswerCost is set, the gates ignore ${given.join(' and ')}`);
}
