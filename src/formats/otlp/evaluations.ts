// The GenAI conventions' evaluation results, as labels from a judge.
import { quoted } from '../../contract/problem.js';
import { wordsOf } from '../../scoring/words.js';
import { readFlag } from '../columns/cells.js';
import { asText, type JsonObject } from '../json/object.js';
import type { Warn } from '../raw-item.js';
import type { Span } from './spans.js';

/** To be free of such a fault is not to be right, and "yes" means that the run has it. */
const OF_A_FAULT =
  /halluc|toxic|bias|safe|harm|violen|hate|sexual|pii|inject|jailbreak|refus|error|incorrect/i;
const OF_CORRECTNESS =
  /^(?:correct|accura|succe|pass|match|(?:re)?solved|complet|verdict|grade|reward|right$|ok$|label$)/;
const OF_THE_WHOLE =
  /^(?:is|was|task|goal|answer|final|overall|run|response|output|result|agent|tests?|exact|factual|qa|human|llm|judge|eval|score|v)$/;

/** Whether a score's name says that it judges the run as right or wrong. "format_correct" judges only a side of it. */
export function namesVerdict(name: string): boolean {
  const telling = wordsOf(name).filter((word) => !OF_THE_WHOLE.test(word));
  return telling.length > 0 && telling.every((word) => OF_CORRECTNESS.test(word));
}

/** `event` is the id of the call that the span is, if it is one. */
export function labelsOf({ events = [], end }: Span, event: unknown, warn: Warn): JsonObject[] {
  const at = end && Math.floor(end / 1000);
  return events.flatMap(({ name, attributes }) => {
    if (name !== 'gen_ai.evaluation.result') return [];
    const [by, label, value, note] = ['name', 'score.label', 'score.value', 'explanation'].map((key) =>
      attributes.get(`gen_ai.evaluation.${key}`),
    );
    const correct = attributes.has('error.type') ? undefined : verdictOf(asText(by), asText(label), value);
    if (correct !== undefined) return { correct, source: 'judge', by: by || undefined, event, note, at };
    warn(
      `results of the evaluation ${quoted(by)} gave no label, since they do not say that the run was right or wrong`,
    );
    return [];
  });
}

function verdictOf(name: string, label: string, value: unknown): boolean | undefined {
  if (OF_A_FAULT.test(name)) return /^fail/i.test(label) ? false : undefined;
  if (/[a-z]{2}/i.test(label)) return readFlag(label);
  // Under another name, a bare 1 may be the worst of five.
  return namesVerdict(name) ? readFlag(label || value) : undefined;
}
