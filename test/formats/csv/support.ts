import { layoutOf } from '../../../src/formats/columns/columns.js';
import { readByColumns } from '../../../src/formats/columns/read.js';
import { openText } from '../../../src/formats/containers/open.js';
import { createIdMaker } from '../../../src/formats/ids.js';
import { createWarnings } from '../../../src/formats/raw-item.js';

/** A file's items before validation, with its bytes arriving in chunks of this size. */
export async function read(file, options = {}, chunkBytes = 65_536) {
  const bytes = Buffer.from(file);
  async function* open() {
    for (let start = 0; start < bytes.length; start += chunkBytes)
      yield bytes.subarray(start, start + chunkBytes);
  }
  const [items, warnings] = [[], []];
  const { warn } = createWarnings((message) => warnings.push(message));
  const [records] = await openText(open, options, warn);
  const layout = await layoutOf(records, 'file', options, warn);
  warnings.unshift(...records.notes);
  const opened = await readByColumns(records, layout, { options, warn, makeIds: createIdMaker(warn) });
  for await (const { raw } of opened.read()) items.push(raw);
  return { items, runs: items.flatMap((item) => item.value ?? []), warnings };
}

/** One field of every run in a file. */
export async function column(field, file, options?) {
  return (await read(file, options)).runs.map((run) => run[field]);
}
