// What changes between two showings of one failure. Counts, line numbers, values and indentation stay,
// because a change in those is progress. No pattern backtracks past one token, so a scan is linear.
import { withoutTerminalCodes } from '../results/wording.js';

const CLOCK = String.raw`\d{1,2}:\d\d:\d\d(?:[.,]\d{1,9})?(?: ?[AP]M\b)?(?:Z|[+-]\d\d:?\d\d)?`;
const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)';
const UNIT =
  '(?:[nuµμm]?s|(?:milli|micro|nano)?se[ckg](?:[ou]nd(?:e|en|o)?)?s?|[Ss]ekunden|m|min(?:ute)?s?|h|hours?)';
const AMOUNT = String.raw`\d{1,12}(?:[.,]\d{1,9})?`;

const TIMES = [
  String.raw`\d{4}[-/]\d\d[-/]\d\d(?:[T _](?:${CLOCK}|\d\d:\d\d|\d\d_\d\d_\d\d(?:_\d{3})?Z?))?`,
  String.raw`\d\d?[/.]\d\d?[/.]\d{4},? ${CLOCK}`,
  String.raw`(?:[A-Z][a-z]{2},? )?(?:${MONTH} {1,2}\d\d?|\d\d? ${MONTH})(?:,? \d{4})?,? ${CLOCK}`,
  String.raw`(?<![:\d])${CLOCK}`,
  String.raw`1[5-9]\d{8}(?:\d{3}|\.\d{1,9})?\b`,
  String.raw`(?:${AMOUNT} ?${UNIT} ?){0,2}${AMOUNT} ?(?:${UNIT}\b|毫?秒|ミリ秒|м?с(?:ек)?(?![а-я]))`,
  String.raw`(?:[Tt]ime|[Dd]uration|[Ee]lapsed)(?:_?ms)?"?[:= ] ?\d[\d.:]{0,20}(?: ?${UNIT}\b)?`,
];

const ADDRESSES = [
  String.raw`0x[\da-fA-F]{5,16}\b`,
  String.raw`(?<=@)[\da-f]{6,16}\b`,
  String.raw`[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}\b`,
  String.raw`(?=\d{0,63}[a-f])[\da-f]{12,64}\b`,
  String.raw`\d{1,3}(?:\.\d{1,3}){3}(?::\d{2,5})?\b`,
  String.raw`(?<=localhost:|\]:|port )\d{4,5}\b`,
  String.raw`(?:pid|PID|[Pp]rocess|[Tt]hread|goroutine|[Ss]eed)[ =:#-]{1,2}\d{1,10}\b`,
];

/** What marks one try of a call off from the next: its id, and a count of the tries. */
const CALL_MARKS = [
  String.raw`(?:[Rr]equest|[Tt]race|[Ss]pan|[Cc]orrelation|(?:[Tt]ool_?)?(?:[Cc]all|[Uu]se)|[Cc]hunk|[Ee]xecution|[Ii]nvocation|[Ee]rror|[Rr]ay)[ _-]?(?:id|Id|ID)\\?["']?[ =:]{1,2}\\?["']?[\w-]{1,64}`,
  String.raw`(?:call|toolu|req|chatcmpl)[_-](?=[A-Za-z_]{0,63}\d)\w{1,64}`,
  String.raw`(?:[Aa]ttempts?|[Rr]etry|[Rr]etries|[Tt]ry|[Tt]ries)(?:[ _-]?(?:[Cc]ount|[Nn]umber|[Aa]fter|[Ll]eft|[Rr]emaining))?["']?[ =:#]{1,3}\d{1,6}\b`,
  String.raw`\d{1,6}(?:st|nd|rd|th)? (?:attempts?|retry|retries|try|tries)\b`,
];

const TIME_OR_ADDRESS = new RegExp(
  String.raw`\b(?:(${[...CALL_MARKS, ...ADDRESSES].join('|')})|${TIMES.join('|')})`,
  'g',
);
const STAMP = new RegExp(String.raw`\b(?:${[...CALL_MARKS, ...TIMES].join('|')})`, 'g');
const TEMPORARY_PATH =
  /(?:[\\/](?:te?mp|Temp|TEMP)[\\/]|\/var\/folders\/|\btmp[\w.-]{6})[^\s'"`:,;()<>[\]]*/g;
/** Test runners pad a line to a fixed width, so a longer duration shortens its rule. */
const RULE = /^={2,} | ={2,}$/gm;
const CHOSEN_FILE_NAME = /^(?!te?mp)[A-Za-z_.-]{1,60}\d?\.[a-z]{1,5}$/;

/** A file in a folder under the temporary one keeps its name, unless that looks made up too. */
function maskTemporary(path: string): string {
  const file = path.split(/[\\/]/).slice(3).at(-1) ?? '';
  return CHOSEN_FILE_NAME.test(file) ? `<tmp>/${file}` : '<tmp>';
}

export function withoutTemporaryPaths(text: string): string {
  return text.replace(TEMPORARY_PATH, maskTemporary);
}

/** The text without its times and call ids. Other ids stay: in a successful result they are the data. */
export function withoutStamps(text: string): string {
  return text.replace(STAMP, '');
}

/** The text with its times, durations, addresses, temporary paths and colours masked. */
export function withoutNoise(text: string): string {
  const plain = withoutTemporaryPaths(withoutTerminalCodes(text)).replace(RULE, ' ').trimEnd();
  if (!/\d|id\b/i.test(plain)) return plain;
  return plain.replace(TIME_OR_ADDRESS, (_, address) => (address ? '<address>' : '<time>'));
}
