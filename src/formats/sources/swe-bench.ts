// SWE-bench grades runs after they end, and writes reports that name only the tasks.
import { dirname, resolve } from 'node:path';
import { asObject, type JsonObject } from '../json/object.js';
import { type FileItem, type Items, objectIn, type Warn } from '../raw-item.js';
import type { SourceFile } from './source.js';

/** Stands for the tasks that a report does not list. */
const ANY_TASK = '*';

const AMBIGUOUS =
  "tasks that have several runs or reports in one folder have no label: read each job's folder, with its report, by itself";

const LISTS = { resolved_ids: true, unresolved_ids: false, empty_patch_ids: false, resolved: true };

/** A summary with lists of tasks, or one task's own `report.json`. */
export function isReport({ document }: SourceFile): boolean {
  const outline = document?.isOneRecord ? document.outline : {};
  const isOfTask = (entry: unknown): boolean =>
    'resolved' in asObject(entry) && 'patch_exists' in asObject(entry);
  const [first, ...others] = Object.values(outline);
  return Array.isArray(outline.resolved_ids ?? outline.resolved) || [first, ...others].every(isOfTask);
}

async function* verdictsIn({ document }: SourceFile): AsyncGenerator<[task: unknown, correct: boolean]> {
  const { outline = {}, list } = document ?? {};
  for (const [task, entry] of Object.entries(outline)) {
    const { resolved } = asObject(entry);
    if (typeof resolved === 'boolean') yield [task, resolved];
  }
  for (const [name, correct] of Object.entries(LISTS))
    for await (const raw of (Array.isArray(outline[name]) && list?.(name)) || [])
      yield [asObject(raw).value, correct];
  if (Array.isArray(outline.resolved)) yield [ANY_TASK, false];
}

/**
 * Gives the runs without a verdict that of their task. A report speaks for the nearest folder above it that
 * holds runs. Where it could mean two runs, or two reports disagree, neither is labelled.
 */
export async function withReports(all: Items[], reports: SourceFile[], warn: Warn): Promise<Items[]> {
  const runs: [file: string, task: unknown][] = [];
  for (const items of all)
    for await (const item of items.read())
      if (unlabelledIn(item)) runs.push([item.raw.file ?? '', unlabelledIn(item)?.task]);
  const folders = new Set(runs.flatMap(([file]) => foldersAbove(file)));

  const verdicts = new Map<string, boolean | null>();
  for (const report of reports) {
    const folder = foldersAbove(report.path).find((each) => folders.has(each));
    for await (const [task, correct] of verdictsIn(report)) {
      const key = `${folder}\n${task}`;
      verdicts.set(key, verdicts.has(key) && verdicts.get(key) !== correct ? null : correct);
    }
  }
  const verdictIn = (folder: string, task: unknown): boolean | null | undefined =>
    verdicts.get(`${folder}\n${verdicts.has(`${folder}\n${task}`) ? task : ANY_TASK}`);
  const folderFor = (file: string, task: unknown): string =>
    foldersAbove(file).find((folder) => verdictIn(folder, task) !== undefined) ?? '';
  const used = new Set<string>();
  for (const [file, task] of runs) {
    const key = `${folderFor(file, task)}\n${task}`;
    if (used.has(key) && folderFor(file, task)) verdicts.set(key, null);
    used.add(key);
  }

  async function* read(items: Items): AsyncGenerator<FileItem> {
    for await (const item of items.read()) {
      const run = unlabelledIn(item);
      const correct = run && verdictIn(folderFor(item.raw.file ?? '', run.task), run.task);
      if (run && typeof correct === 'boolean') run.labels = [{ correct, source: 'test' }];
      else if (run)
        warn(correct === null ? AMBIGUOUS : 'runs whose task no SWE-bench report names have no label');
      yield item;
    }
  }
  return all.map((items) => ({ ...items, read: () => read(items) }));
}

function unlabelledIn({ kind, raw }: FileItem): JsonObject | undefined {
  const run = kind === 'runs' ? objectIn(raw) : undefined;
  return run?.task !== undefined && (run.correct ?? run.labels) === undefined ? run : undefined;
}

/** The nearest first. */
export function foldersAbove(path: string): string[] {
  const folder = dirname(resolve(path));
  return folder === resolve(path) ? [] : [folder, ...foldersAbove(folder)];
}
