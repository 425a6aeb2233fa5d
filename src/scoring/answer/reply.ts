// What a reply does in a conversation: it asks the user something, owns up to a failure, or says nothing.
import { caseless } from '../words.js';

/** Courtesies that close an answer, such as "Is there anything else?" or "Let me know if that fails." */
const COURTESY =
  /\b(?:any(?:thing)? (?:else|more|other|further)|something else|(?:know|hear|learn) more|more (?:details?|information) (?:on|about)|(?:does|did) (?:that|this) (?:help|answer|make)|let (?:me|us) know if|feel free|hesitate|no problem)\b|^if (?:you|there)\b(?!.*\b(?:confirm|provide|reply)\b)|algo más|autre chose|noch etwas/;
const REQUEST =
  /\b(?:(?:please|kindly) (?:\w+ )?(?:provide|confirm|specify|clarify|share|tell|give|choose|reply|verify)|let me know (?:wh|how|your|once|the)\w*|i(?:['’]ll| will)? (?:first |just |also )?need (?:your|you to|(?:a few|some) (?:more )?(?:details|information)|to (?:know|verify|confirm)))\b/;
const QUESTION = /[\p{L}\d%)"'’”*] ?[?？؟][*_"”)]*(?: ?\(.{0,40}\))?$/u;
const ADDRESSED = /\b(?:you|your|shall i|should i|usted|vous|votre|sie|ihre?)\b|[你您]/;
/** An offer of more follows an answer as often as it stands for one. */
const OFFER =
  /^(?:would you like|do you (?:want|need)|want me to|shall i|should i)\b(?!.*\b(?:proceed|confirm|go ahead|continue|or)\b)/;
const CLAIM =
  /\b(?:(?:i|we)(?:['’]ve| have)? (?:now |just |successfully )?|(?:has|have) (?:now )?been (?:successfully )?|^)(?:(?:refund|cancell?|book|process|issu|updat|chang|modifi|delet|creat|submitt|plac|schedul|deploy|exchang|complet|transferr|fix)ed|sent|paid|done)\b/;

function sentencesOf(reply: string): string[] {
  return caseless(reply)
    .split(/(?<=[.!?])\s+|(?<=[。！？])|\n/)
    .map((sentence) => sentence.trim())
    .filter((sentence) => sentence && (!COURTESY.test(sentence) || CLAIM.test(sentence)));
}

/**
 * Whether a reply waits for the user, and reports no work as done. In doubt it is an answer, which gates allow for.
 * Outside a conversation it must address someone, since an answer may be a title or a question that was asked for.
 */
export function isQuestion(reply: unknown, inConversation: boolean): boolean {
  if (typeof reply !== 'string') return false;
  const sentences = sentencesOf(reply);
  const asks = (sentence: string, place: number): boolean =>
    QUESTION.test(sentence)
      ? !(place > 0 && OFFER.test(sentence)) &&
        (ADDRESSED.test(sentence) || (inConversation && place === sentences.length - 1))
      : REQUEST.test(sentence);
  return sentences.some(asks) && !sentences.some((sentence) => CLAIM.test(sentence));
}

const ADMISSION =
  /\b(?:not|cannot|unable|fail\w*|errors?|den(?:ied|y)|declin\w+|reject\w*|refus\w+|blocked|unsuccessful\w*|unfortunately|in(?:sufficient|eligible|valid)|unavailable|no longer|went wrong|timed out|instead|(?:an?|technical) (?:issue|problem)|no (?:se|pud\w+|fue|ha|he|es|refund|changes?)|pas|impossible|échou\w+|nicht|leider|não|non)\b|n['’]t\b|(?<!\p{L})не |ошибк|[无未不]|失[败敗]|ません/u;

/** Whether a reply says that something did not work. */
export function admitsFailure(reply: string): boolean {
  return sentencesOf(reply).some((sentence) => ADMISSION.test(sentence));
}

/** Whether a reply gives a figure or reports work as done, unlike a greeting or a refusal. */
export function assertsSomething(reply: string): boolean {
  return (
    sentencesOf(reply).some((sentence) => CLAIM.test(sentence) || /\d\d/.test(sentence)) &&
    !admitsFailure(reply)
  );
}

/** What LangChain, LangGraph and their kin put in the model's mouth when they end its loop. */
const LIMIT_NOTICE =
  /^(?:(?:model|(?:'[^']{1,200}' )?tool) call limits? (?:exceeded|reached)|agent stopped due to|sorry, need more steps)/i;

export function isLimitNotice(reply: string): boolean {
  return LIMIT_NOTICE.test(reply);
}
