// The logs of Inspect, in which each sample of each epoch is a run.
import { quoted } from '../../contract/text.js';
import { readFlag } from '../columns/cells.js';
import { Unrecognised } from '../columns/mapping.js';
import { mappedPlan } from '../columns/plan.js';
import { type Records, sampleOf } from '../columns/records.js';
import { itemOf } from '../columns/renaming.js';
import { asObject, asText, isObject, type JsonObject } from '../json/object.js';
import type { FileOptions } from '../options.js';
import type { Items, Warn } from '../raw-item.js';

export function isInspectLog(header: JsonObject): boolean {
  return 'run_id' in asObject(header.eval) && 'task' in asObject(header.eval);
}

/** `--columns` takes its paths from a sample. */
export async function openSamples(
  header: JsonObject,
  samples: Records,
  options: FileOptions,
  warn: Warn,
): Promise<Items> {
  const first = await sampleOf(samples, options);
  if (first.length === 0) throw new Unrecognised('this Inspect log holds no samples');
  const mapped = mappedPlan(first, options);
  const plan = { ...mapped, dropped: new Set<string>(mapped.mapping.fields.keys()) };
  const scorer = plan.dropped.has('correct') ? undefined : scorerOf(first, warn);
  return {
    mayShareIds: plan.dropped.has('id'),
    async *read() {
      for await (const raw of samples()) {
        const sample = 'value' in raw && isObject(raw.value) ? raw.value : undefined;
        const run = sample && {
          ...runOf(asObject(header.eval), sample),
          correct: verdictOf(sample, scorer, warn),
        };
        yield {
          kind: 'runs',
          raw: sample ? { ...itemOf(sample, plan, options, warn, run), line: raw.line } : raw,
        };
      }
    },
  };
}

function runOf(spec: JsonObject, sample: JsonObject): JsonObject {
  const { id, epoch = 1, messages, started_at, error } = sample;
  const log = asText(spec.eval_id) || `${asText(spec.run_id)}-${asText(spec.task_id)}`;
  const name = asText(id) || JSON.stringify(id);
  return {
    id: `${log}-${name}-${JSON.stringify(epoch)}`,
    task: `${asText(spec.task)}/${name}`,
    attempt: epoch,
    version: spec.model,
    at: started_at ?? spec.created,
    outcome: error ? 'crashed' : undefined,
    messages,
  };
}

function scorerOf(samples: JsonObject[], warn: Warn): string | undefined {
  const [scorer, ...others] = new Set(samples.flatMap(({ scores }) => Object.keys(asObject(scores))));
  if (others.length > 0)
    warn(
      `the verdicts are those of the scorer ${quoted(scorer)}; for another, pass --columns correct=scores.${others[0]}.value`,
    );
  return scorer;
}

function verdictOf({ scores }: JsonObject, scorer: string | undefined, warn: Warn): boolean | undefined {
  const { value } = asObject(scorer && asObject(scores)[scorer]);
  if (value === undefined) return undefined;
  // Inspect's N, for no answer, reads as "no".
  const correct = typeof value === 'object' ? undefined : readFlag(`${value}`);
  if (correct === undefined)
    warn(
      `samples whose score from ${quoted(scorer)} is neither right nor wrong have no label; to read another value, pass --columns correct=PATH`,
    );
  return correct;
}
