// Why a run has its `probability`. The model reads hashed words, which say nothing to a person. So only
// what a person would call a cause is tried: it is changed, and its effect is how far that moves the log-odds.

import type { Policy } from '../contract/policy.js';
import type { Run, RunEvent } from '../contract/run.js';
import type { RunDetail } from '../contract/run-views.js';
import { forState, logOddsFor, modelOf } from '../decision/model.js';
import { wentWrong } from '../scoring/calls/call.js';
import { type Features, featuresOf } from '../scoring/features/features.js';
import { partsOfName } from '../scoring/features/named-inputs.js';
import { reportedOf } from '../scoring/run-state.js';
import { type Trajectory, trajectoryOf } from '../scoring/trajectory.js';
import { summariseTraits } from './patterns/traits.js';
import { decimal, named, shortened, whole } from './present/format.js';
import { summariseErrors, UNNAMED_TOOL } from './summary/calls.js';
import type { RunSummary } from './summary/summary.js';

const MOST_REASONS = 3;
const MOST_TOOLS = 12;
/** In log-odds. It moves a probability by up to five points. */
const SMALLEST_EFFECT = 0.2;

/** What the run did with a tool, and the calls that it would have made otherwise. */
type Fault = { tool: string; text: string; events: RunEvent[] };

/** `correctRuns` are others of the agent's. The run is scored anew at most `replays` times. */
export function reasonsOf(
  policy: Policy,
  run: Run,
  correctRuns: RunSummary[],
  replays: number,
): RunDetail['reasons'] {
  const replay = (events: RunEvent[]): Trajectory =>
    trajectoryOf({ ...run, events }, policy.settings.toolKinds);
  const trajectory = replay(run.events);
  const { state, finalFields } = trajectory;
  const features = featuresOf(state, finalFields);
  const predictor = modelOf(forState(policy, features))?.probability;
  if (!predictor) return [];
  const logOdds = (some: Features): number => logOddsFor(predictor, some);
  const effectOf = (otherwise: Features): number =>
    Math.round(100 * (logOdds(features) - logOdds(otherwise))) / 100;

  const alike = alikeAmong(correctRuns, run, trajectory);
  // A tool gets one reason. A model may like a failure, or dislike confidence, by chance, and that is none.
  const reasons = [...failedCalls(run, trajectory), ...unusualCalls(run, alike)]
    .filter(({ tool }, index, all) => all.findIndex((first) => first.tool === tool) === index)
    .slice(0, replays)
    .map(({ text, events }) => ({ text, effect: effectOf(featuresOf(replay(events).state, finalFields)) }))
    .filter(({ effect }) => effect < 0);
  const reported = reportedOf(state, finalFields.confidence);
  const ofConfidence = effectOf(featuresOf(state, { ...finalFields, confidence: 0.5 }));
  if (reported !== null && ofConfidence * (reported - 0.5) > 0)
    reasons.push({ text: `Its own confidence is ${decimal(reported)}`, effect: ofConfidence });
  for (const [input, value] of Object.entries(features.named ?? {})) {
    const { source, name } = partsOfName(input);
    if (source === 'intent') continue;
    const { [input]: _, ...others } = features.named ?? {};
    const text =
      source === 'judge'
        ? `The judge scores it ${decimal(value)}`
        : `Its ${source === 'run' ? '' : `${source} `}signal ${named(name)} is ${+value.toPrecision(3)}`;
    reasons.push({ text, effect: effectOf({ ...features, named: others }) });
  }
  return reasons
    .filter(({ effect }) => Math.abs(effect) >= SMALLEST_EFFECT)
    .sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect))
    .slice(0, MOST_REASONS);
}

/** Each tool's failures, or else its empty results. */
function failedCalls({ events }: Run, trajectory: Trajectory): Fault[] {
  const { errors = [] } = summariseErrors(trajectory);
  const amiss = trajectory.state.calls.filter(({ status }) => status !== 'ok');
  return [...new Set(amiss.flatMap(({ tool }) => tool ?? []))].slice(0, MOST_TOOLS).map((tool) => {
    const error = errors.find(([own]) => own === tool)?.[2];
    const own = amiss.filter(
      (call) => call.tool === tool && wentWrong(call.status) === (error !== undefined),
    );
    const ids = new Set(own.map(({ id }) => id));
    const times = own.length > 1 ? ` ${whole(own.length)} times` : '';
    const text =
      error === undefined ? `found nothing${times}` : `failed${times && `${times}, first with`}: ${error}`;
    return { tool, text: `${shortened(tool, 60)} ${text}`, events: events.filter(({ id }) => !ids.has(id)) };
  });
}

const ALIKE = { most: 20, fewest: 5, overlap: 0.25 };
/** A tool is usual where this share of like runs call it, and unusual where as many do not. */
const USUAL = 0.8;

/** Those of its intent whose goals share most words with its own. */
function alikeAmong(others: RunSummary[], run: Run, { state }: Trajectory): RunSummary[] {
  const own = new Set(summariseTraits(run, state).goalWords?.split(' '));
  const overlapOf = ({ goalWords }: RunSummary): number => {
    const words = goalWords?.split(' ') ?? [];
    const shared = words.filter((word) => own.has(word)).length;
    return own.size + words.length === 0 ? 1 : shared / (own.size + words.length - shared);
  };
  return others
    .filter((other) => other.intent === state.intent && overlapOf(other) >= ALIKE.overlap)
    .sort((a, b) => overlapOf(b) - overlapOf(a))
    .slice(0, ALIKE.most);
}

/** The tools that like runs call and it does not, and the other way round. */
function unusualCalls({ events }: Run, alike: RunSummary[]): Fault[] {
  if (alike.length < ALIKE.fewest) return [];
  const called = new Set(events.flatMap(({ tool }) => tool ?? []));
  const theirs = alike.flatMap(({ tools = [] }) => tools.map(([tool]) => tool));
  return [...new Set([...theirs, ...called])].flatMap((tool): Fault | [] => {
    const callers = theirs.filter((each) => each === tool).length;
    const unlike = called.has(tool) ? alike.length - callers : callers;
    if (tool === UNNAMED_TOOL || unlike < USUAL * alike.length) return [];
    const text = `${shortened(tool, 60)}, unlike ${unlike} of ${alike.length} correct runs with a like request`;
    return called.has(tool)
      ? { tool, text: `It called ${text}`, events: events.filter((event) => event.tool !== tool) }
      : { tool, text: `It never called ${text}`, events: [{ id: '', tool, status: 'ok' }, ...events] };
  });
}
