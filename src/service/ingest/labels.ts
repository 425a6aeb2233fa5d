// Which posted labels are news. One with a time is a resend of any that says the same at that time. One without is a
// resend only if it repeats its source's latest, so a verdict can be changed back.
import type { Label, PostedLabel } from '../../contract/run.js';
import { overlap } from './resend.js';

export const contentOf = ({ event, source, by, correct, note }: PostedLabel): string =>
  JSON.stringify([event, source, by, correct, note]);
export const voiceOf = ({ event, source }: PostedLabel): string => `${source} ${event ?? ''}`;

/** `dated`: each label's content and time. `voices`: what each source has said of each thing in turn, and when last. */
export type LabelIndex = { dated: Set<string>; voices: Map<string, { said: string[]; at: string }> };

export function startLabelIndex(): LabelIndex {
  return { dated: new Set(), voices: new Map() };
}

export function indexLabel({ dated, voices }: LabelIndex, label: Label, content = contentOf(label)): void {
  dated.add(content + label.at);
  const voice = voices.get(voiceOf(label)) ?? { said: [], at: '' };
  if (label.at < voice.at) return;
  voice.said.push(content);
  voices.set(voiceOf(label), { said: voice.said, at: label.at });
}

/** Dates them, and adds them to the index. */
export function newLabelsIn(posted: PostedLabel[], index: LabelIndex, now: string): Label[] {
  const resent = resentWithoutTime(posted, index);
  const added: Label[] = [];
  for (const given of posted) {
    const content = contentOf(given);
    const voice = index.voices.get(voiceOf(given));
    if (given.at ? index.dated.has(content + given.at) : resent.has(given) || voice?.said.at(-1) === content)
      continue;
    // Never before the one that it replaces, and never the twin of an earlier one, which an import would drop.
    let at = given.at ?? (voice && voice.at > now ? voice.at : now);
    if (index.dated.has(content + at)) at = new Date(Date.parse(at) + 1).toISOString();
    const label = { ...given, at };
    indexLabel(index, label, content);
    added.push(label);
  }
  return added;
}

/** A run or a batch that is posted again brings its whole list of labels again. */
export function resentWithoutTime(posted: PostedLabel[], { voices }: LabelIndex): Set<PostedLabel> {
  const byVoice = new Map<string, PostedLabel[]>();
  for (const label of posted.filter(({ at }) => at === undefined)) {
    if (!byVoice.get(voiceOf(label))?.push(label)) byVoice.set(voiceOf(label), [label]);
  }
  return new Set(
    [...byVoice].flatMap(([voice, all]) => {
      const labels = all.filter(
        (label, place) => place === 0 || contentOf(label) !== contentOf(all[place - 1] ?? label),
      );
      return labels.slice(0, overlap(voices.get(voice)?.said ?? [], labels.map(contentOf)));
    }),
  );
}
