import { caseless } from './words.js';

/** A request states its sort at the start; the rest is background, logs and code. */
const OPENING_CHARACTERS = 240;

/** Code spans, paths and identifiers: `design_tokens` and `ExplainPlan` ask for nothing. */
const IDENTIFIER = /[_/\\(@]|[a-z][A-Z]|\w\.\w|::/;

/** Whole words, in any alphabet that has spaces. A star stands for any ending. */
function words(list: string): string {
  const choices = list.trim().split(/,\s+/);
  return `(?<![\\p{L}-])(?:${choices.join('|').replaceAll('*', '\\p{L}{0,8}')})(?![\\p{L}-])`;
}

/** Where several cues match, the earliest in the goal wins, and then the first here. */
const CUES: [intent: string, cue: RegExp][] = Object.entries({
  other: `${words(`how (?:many|much|long|old|often|far|big|large|tall|high|to),
    how (?:do|can|could|should|would|might) (?:i|we|you|one)(?! explain| describe), how (?:i|we),
    combien, cu[aá]nt[oa]s?, wie viele?, quant[oaie]s?, сколько`)}|多少|いくつ`,
  explain: `${words(`expla[in]*, describ*, walk (?:me |us )?thr*, understand*, overview, summar[iy][sz]*, why,
    how(?= .{0,120}(?:work|design|built|implement|structur|organi[sz]|architect|handl|interact|operat|fit)),
    how (?:does|do|is|are), (?:tell|show) (?:me|us) how, what happens, tell (?:me|us) about,
    expl[ií][cq]*, d[eé]cri[rstv]*, spieg*, erkl[aä]*, beschreib*, warum, pourquoi, por qu[eéê], perch[eé],
    c[oó]mo (?:funciona*|est[aá]), comment (?:fonctionne*|marche), come funziona*, wie funktionier*,
    объясн*, опиш*, почему, как (?:работа*|устроен*)`)}|解释|解釋|为什么|如何工作|如何设计|工作原理|説明|仕組み|なぜ|설명`,
  locate: `${words(`where*, find(?! out)(?:s|ing)?, locat(?:e|es|ed|ing|ion), search*, look(?:ing)? (?:for|up), grep,
    (?:which|what) (?:file|module|class|function|folder|director|package)*, who (?:calls|uses),
    d[oó]nde, encuentr*, busca*, où, trouve*, wo, finde*, onde, dov[e'], где, найд*`)}|在哪|查找|找到|どこ|어디`,
  change: `${words(`fix*, add(?:s|ing)?, implement(?:ing)?, creat(?:e|ing), writ(?:e|ing), refactor*, renam*,
    updat(?:e|ing), chang(?:e|ing), modif(?:y|ying|ie|ier|ica), remov(?:e|ing), delet(?:e|ing), replac(?:e|ing),
    migrat(?:e|ing), upgrad(?:e|ing), redesign, rewrite, improve, repair, make, cancel, book, exchange,
    (?:design|build) (?:an?|new), ^(?:please )?(?:design|build) the,
    arregl*, corrig*, ajout*, añad*, agreg*, beheb*, änder*, исправ*, добав*`)}|修复|添加|修改|修正|追加|수정`,
}).map(([intent, source]) => [intent, new RegExp(source, 'u')]);

/** With no verb to go by, these subjects ask for an explanation: "agent architecture?". */
const TOPICS = new RegExp(
  `${words('design(?:ed|s|ing)?, architect(?:ur*|ed), internals, inner workings, purpose of, ar[cq][hu]ite*ur*, архитектур*')}|架构|設計|设计`,
  'u',
);

function opening(goal: string): string {
  const [line = ''] = goal.trimStart().slice(0, OPENING_CHARACTERS).split('\n', 1);
  const prose = line
    .replace(/`[^`]*`/g, 'it')
    .replace(/[!-~]+/g, (word) => (IDENTIFIER.test(word) ? 'it' : word));
  return caseless(prose);
}

/** The sort of a request: `locate`, `explain`, `change`, or `other` when its words do not tell. */
export function inferIntent(goal: string | undefined): string {
  if (!goal) return 'other';
  const text = opening(goal);
  let earliest = { intent: TOPICS.test(text) ? 'explain' : 'other', at: text.length };
  for (const [intent, cue] of CUES) {
    const at = text.search(cue);
    if (at >= 0 && at < earliest.at) earliest = { intent, at };
  }
  return earliest.intent;
}
