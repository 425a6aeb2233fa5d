import { MOST_FOLDERS } from '../parameters.js';
import { caseless } from '../words.js';
import type { Target } from './targets.js';

/** The run's successful edits. */
export interface Edits {
  count: number;
  /** How many different targets they touched. */
  targets: number;
  mostEdited: Target | undefined;
  /** Each folder on the way to an edited file: alone, under its parent, and marked if it is outermost. */
  folders: Set<string>;
}

export function startEdits(): Edits {
  return { count: 0, targets: 0, mostEdited: undefined, folders: new Set() };
}

export function noteEdit(edits: Edits, target: Target | undefined): void {
  edits.count++;
  if (!target) return;
  target.edits++;
  if (target.edits > (edits.mostEdited?.edits ?? 0)) edits.mostEdited = target;
  if (target.edits > 1) return;
  edits.targets++;
  if (edits.folders.size >= MOST_FOLDERS) return;
  let parent = '';
  for (const folder of target.name.path.split('/').slice(0, -1)) {
    edits.folders.add(folder).add(`${parent}/${folder}`);
    parent = folder;
  }
}

/** Whether a target is an edited file, or a folder above one. Either path may be the more absolute. */
export function holdsAnEdit({ folders }: Edits, target: Target): boolean {
  const [folder = '', parent] = target.name.path
    .replace(/\/\*.*/s, '')
    .split('/')
    .reverse();
  if (target.edits > 0 || folder === '') return true;
  if (parent === undefined) return folders.has(folder);
  return folders.has(`${parent}/${folder}`) || folders.has(`/${folder}`);
}

/** What a run must deliver. */
export interface Scope {
  size: number;
  /** The items that no successful call has covered, by their plain spelling. */
  uncovered: Map<string, string>;
}

function plain(item: string): string {
  return caseless(item).trim();
}

export function startScope(items: string[] = []): Scope {
  const uncovered = new Map(items.map((item) => [plain(item), item]));
  return { size: uncovered.size, uncovered };
}

export function noteCovers(scope: Scope, covers: string[] | undefined): void {
  for (const item of covers ?? []) scope.uncovered.delete(plain(item));
}
