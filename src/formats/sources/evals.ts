// Evaluation harnesses, where a run is one question put to one model.
import { hash } from 'node:crypto';
import { basename, dirname, join } from 'node:path';
import { mappingOf } from '../columns/fields.js';
import { asList, asObject, asText, firstOf, isObject, type JsonObject, valueAt } from '../json/object.js';
import { flag } from '../options.js';
import { lastRequestIn } from '../transcripts/transcript.js';
import { openIfThere } from './source.js';
import { type Trial, trialEach, trialSource } from './trials.js';

/** Each sample of each epoch is a run. */
const INSPECT = trialSource({
  name: 'Inspect',
  recognises: (log, { document }) =>
    document !== undefined && 'run_id' in asObject(log.eval) && 'task' in asObject(log.eval),
  // A sample's events repeat its messages at every turn, and are most of its size.
  trials: ({ document }) =>
    trialEach(document?.list('samples', 'events'), (sample) =>
      trialOfSample(asObject(document?.outline.eval), sample),
    ),
});

function trialOfSample(spec: JsonObject, sample: JsonObject): Trial {
  const { id, epoch = 1, input, messages, started_at, error } = sample;
  const log = asText(spec.eval_id) || `${asText(spec.run_id)}-${asText(spec.task_id)}`;
  const name = asText(id) || JSON.stringify(id);
  const run = {
    id: `${log}-${name}-${JSON.stringify(epoch)}`,
    task: `${asText(spec.task)}/${name}`,
    attempt: epoch,
    version: spec.model,
    at: started_at ?? spec.created,
    outcome: error ? 'crashed' : undefined,
    // The messages may open with examples, or with a solver's template around the question.
    goal: lastRequestIn(input),
    messages,
  };
  // Inspect's N, for no answer, reads as "no".
  const scores = Object.entries(asObject(sample.scores)).map(([scorer, score]) => [
    `scores.${scorer}.value`,
    asObject(score).value,
  ]);
  return { run, scores: Object.fromEntries(scores) };
}

const PROVIDER_FAILED = 2;
const MODEL_GRADED =
  /^(not-)?(llm-rubric|model-graded|factuality|g-eval|answer-relevance|context-|select-best)/;

/** Its table has a column for each prompt. A cell opens with the verdict and a failure's reason, or has the verdict beside it. */
const GRADED_CELL = /^\[(PASS|FAIL|ERROR)\] ?(?:\([^)]*\) ?)?(?:(?<=^\[F.{0,40}).*?\n---\n)?/s;
const PROMPT_HEADING = /^\[(.+?)\] /;

/** Its results, as one document, a line each or a table. Every test is run with each prompt and provider. */
const PROMPTFOO = trialSource({
  name: 'promptfoo',
  recognises: (record) =>
    resultsInRow(record).length > 0 ||
    ('testIdx' in record && 'success' in record) ||
    (Array.isArray(valueAt(record, 'results.results')) && isObject(valueAt(record, 'results.stats'))),
  trials({ document, table, read }) {
    const { results, timestamp } = asObject(document?.outline.results);
    return trialEach(document && results ? document.list('results.results') : read(), (row) =>
      (table ? resultsInRow(row) : [row]).map((result) => trialOfResult(result, timestamp)),
    );
  },
});

function resultsInRow(row: JsonObject): JsonObject[] {
  const cells = Object.entries(row);
  const first = cells.findIndex(([heading]) => PROMPT_HEADING.test(heading));
  const vars = Object.fromEntries(cells.slice(0, first));
  return cells.flatMap(([heading, cell], place) => {
    const provider = { id: PROMPT_HEADING.exec(heading)?.[1] };
    const [mark = '', verdict = cells[place + 1]?.[1]] = GRADED_CELL.exec(asText(cell)) ?? [];
    if (!provider.id || !/^(PASS|FAIL|ERROR)$/.test(asText(verdict))) return [];
    const response = { output: asText(cell).slice(mark.length) };
    return { vars, provider, response, success: verdict === 'PASS', error: verdict === 'ERROR' };
  });
}

function trialOfResult(row: JsonObject, at: unknown): Trial {
  const { id, vars, testIdx, promptIdx, gradingResult, success } = row;
  const { id: provider, label } = asObject(row.provider);
  const assertions = asList(valueAt(gradingResult, 'componentResults')).map((part) =>
    asText(valueAt(part, 'assertion.type')),
  );
  const question = Object.keys(asObject(vars)).length > 0 ? vars : testIdx;
  const crashed = row.failureReason === PROVIDER_FAILED || Boolean(row.error && !gradingResult);
  const run = {
    id,
    at,
    task: hash('sha256', `${JSON.stringify(question)}`).slice(0, 12),
    goal:
      asText(valueAt(row, 'prompt.raw')) || Object.values(asObject(vars)).map(asText).join('\n') || undefined,
    result: valueAt(row, 'response.output'),
    cost: row.cost || undefined,
    version:
      provider && `${label || provider}`.slice(0, 150) + (promptIdx ? ` #${Number(promptIdx) + 1}` : ''),
    outcome: crashed ? 'crashed' : undefined,
    source: assertions.some((type) => MODEL_GRADED.test(type)) ? 'judge' : 'test',
  };
  // It reports a success where it checked nothing, and a failure where the provider gave nothing to check.
  return { run, scores: crashed || valueAt(gradingResult, 'reason') === 'No assertions' ? {} : { success } };
}

const YES_OR_NO_METRIC = /acc|match|exact|^em$|^pass|verify/;

/** The files of `--log-samples`, which have a row for each question and each filter. One filter's rows are read. */
const LM_EVAL = trialSource({
  name: 'lm-eval',
  recognises: (row) => 'doc_id' in row && 'filtered_resps' in row,
  async *trials(file, context) {
    const [, task = basename(file.path), date] =
      /^samples_(.*)_(\d{4}-.*)\.jsonl/.exec(basename(file.path)) ?? [];
    const summary = (await openIfThere(join(dirname(file.path), `results_${date}.json`), context))?.document
      ?.outline;
    const wanted = mappingOf(context.options.columns).fields.get('correct') ?? '';
    const chosen = wanted.includes(',') ? wanted.replace(/^.*,/, '') : file.first[0]?.filter;
    yield* trialEach(file.read(), (row) => {
      const metrics = Object.keys(row).filter((name) => YES_OR_NO_METRIC.test(name));
      if (row.filter !== chosen) {
        const other = flag('columns', `correct=${metrics[0]},${row.filter}`);
        if (!wanted.includes(','))
          context.warn(`read the rows of the filter "${chosen}"; for another, pass ${other}`);
        return [];
      }
      const goal =
        firstOf(asObject(row.doc), ['question', 'problem', 'query', 'prompt']) ??
        valueAt(row, 'arguments.gen_args_0.arg_0');
      const run = {
        task: `${task}/${row.doc_id}`,
        goal: asText(goal) || undefined,
        version: summary?.model_name,
        at: summary?.date,
        ...answerIn(row),
      };
      // lm-eval itself names a figure as "metric,filter".
      const record = {
        ...row,
        ...Object.fromEntries(Object.entries(row).map(([name, value]) => [`${name},${row.filter}`, value])),
      };
      return { run, record, scores: Object.fromEntries(metrics.map((name) => [name, row[name]])) };
    });
  },
});

/** With choices, the answer is the likeliest, and its share of the likelihood is the model's confidence. */
function answerIn(row: JsonObject): JsonObject {
  const likelihoods = asList(row.filtered_resps).map((response) => Number(asList(response)[0]));
  if (likelihoods.length < 2 || likelihoods.some(Number.isNaN))
    return { result: asList(row.resps).flat()[0] ?? asList(row.filtered_resps)[0] };
  const most = Math.max(...likelihoods);
  const choice = likelihoods.indexOf(most);
  const confidence = 1 / likelihoods.reduce((sum, likelihood) => sum + Math.exp(likelihood - most), 0);
  return { result: asText(valueAt(row, `arguments.gen_args_${choice}.arg_1`)).trim() || choice, confidence };
}

export const HARNESSES = [INSPECT, PROMPTFOO, LM_EVAL];
