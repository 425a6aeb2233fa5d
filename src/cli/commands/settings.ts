import type { Command } from 'commander';
import type { Settings } from '../../contract/settings.js';
import { print, printJson } from '../output.js';
import { agentPath, callForJson, type Remote } from '../remote.js';
import { noteIdleCosts, patchOf } from '../settings.js';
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
