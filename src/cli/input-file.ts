import { Problem, quoted } from '../contract/problem.js';
import type { Settings } from '../contract/settings.js';
import { type InputFile, readFiles } from '../formats/files.js';
import { describeRefusal, type Refusal } from '../formats/items.js';
import type { FileOptions } from '../formats/options.js';
import { createWarnings, type FileItem, type Warn } from '../formats/raw-item.js';
import { counted } from '../report/present/format.js';
import { type FileRuns, mergeFile } from '../service/offline.js';
import { createProgress, note } from './output.js';

export function warnOnce(): Warn {
  return createWarnings((message) => note(`warning: ${message}`)).warn;
}

const REJECTIONS_SHOWN = 10;

/** Shows the first few of a file's rejected items. `before` is how many were met earlier. */
export function noteRejected(rejected: Refusal[], before = 0): void {
  for (const refusal of rejected.slice(0, Math.max(0, REJECTIONS_SHOWN - before))) {
    note(`rejected: ${describeRefusal(refusal)}`);
  }
}

export type FileFlags = FileOptions & { agent?: string };

/** The name of an agent that its file does not name. */
const UNNAMED = 'agent';

/** One agent's runs from files, for the commands that need no service. Rejected items make the exit code 1. */
export async function readAgentRuns(
  files: InputFile[],
  flags: FileFlags,
  { redact }: Settings,
): Promise<FileRuns & { agent: string }> {
  const warn = warnOnce();
  const items = withProgress(readFiles(files, flags, warn));
  const file = await mergeFile(items, { agent: flags.agent ?? UNNAMED, warn, redactionOf: () => redact });
  noteRejected(file.rejected);
  if (file.runs.length === 0)
    throw new Problem(
      422,
      `${files.length > 1 ? 'the input' : files[0]?.name} holds no run that can be read`,
    );
  if (file.rejected.length > 0) {
    note(`${counted(file.rejected.length, 'item')} rejected and left out of the figures`);
    process.exitCode = 1;
  }

  const agents = [...new Set(file.runs.map((run) => run.agent))];
  const agent = flags.agent ?? (agents.length === 1 ? agents[0] : undefined);
  if (agent === undefined || !agents.includes(agent)) {
    throw new Problem(
      400,
      `choose one of the file's agents with --agent: ${agents.slice(0, 10).map(quoted).join(', ')}`,
    );
  }
  return { ...file, agent, runs: file.runs.filter((run) => run.agent === agent) };
}

async function* withProgress(items: AsyncIterable<FileItem>): AsyncGenerator<FileItem> {
  const progress = createProgress();
  let read = 0;
  for await (const item of items) {
    read++;
    progress(() => `read ${counted(read, 'item')}`);
    yield item;
  }
}
