// The GenAI conventions' evaluation results, as labels from a judge.
import { quoted } from '../../contract/text.js';
import { asText, type JsonObject } from '../json/object.js';
import type { Warn } from '../raw-item.js';
import type { Attributes, Span } from './spans.js';

const PASS = /^(pass(ed)?|correct|right|success(ful)?|true|yes)$/i;
const FAIL = /^(fail(ed|ure)?|incorrect|wrong|false|no)$/i;

/** Under another name, a bare 1 may be the worst of five. */
const OF_CORRECTNESS = /(?<!in)correct|accura|succe|pass|match|resolved|complet/i;
/** To be free of such a fault is not to be right, and "yes" means that the run has it. */
const OF_A_FAULT =
  /halluc|toxic|bias|safe|harm|violen|hate|sexual|pii|inject|jailbreak|refus|error|incorrect/i;

/** `event` is the id of the call that the span is, if it is one. */
export function labelsOf({ events, end }: Span, event: unknown, warn: Warn): JsonObject[] {
  return events.flatMap(({ name, attributes }) => {
    if (name !== 'gen_ai.evaluation.result') return [];
    const by = asText(attributes.get('gen_ai.evaluation.name')) || undefined;
    const correct = attributes.has('error.type') ? undefined : verdictOf(by ?? '', attributes);
    if (correct === undefined) {
      warn(
        `results of the evaluation ${quoted(by)} gave no label, since they do not say that the run was right or wrong`,
      );
      return [];
    }
    const note = attributes.get('gen_ai.evaluation.explanation');
    return { correct, source: 'judge', by, event, note, at: end && Math.floor(end / 1000) };
  });
}

function verdictOf(name: string, attributes: Attributes): boolean | undefined {
  const label = asText(attributes.get('gen_ai.evaluation.score.label')).trim();
  const value = attributes.get('gen_ai.evaluation.score.value');
  if (OF_A_FAULT.test(name)) return /^fail/i.test(label) ? false : undefined;
  if (PASS.test(label) || FAIL.test(label)) return PASS.test(label);
  return !label && OF_CORRECTNESS.test(name) && (value === 0 || value === 1) ? value === 1 : undefined;
}
