// How tools say in plain text that they went wrong or found nothing. Every repetition that could
// backtrack is bounded, so a scan is linear.

export function anyOf(flags: string, ...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), flags);
}

/** At the start of a text: `Error: …`, `ValueError: …`, `404 Not Found`. Not `Error handling`. */
export const ERROR_OPENING = anyOf(
  'iu',
  /^(?:\[stderr\] |[^\p{L}\d\s]{1,3} ?)?(?:[\w.]{0,60}(?:error|exception)|fatal|panic|err|failed|failure)(?: ?[[(][\w .-]{1,30}[\])](?=:)| -?\d{1,6}(?: \(\w{1,8}\))?)?(?: ?[:!\]]|\(["']| - |\.?$)/u,
  /^(?:(?:an? )?(?:\w{1,12} )?(?:error|exception) (?:has )?occurred|error (?:while|when|during|in|at|from|(?!handling|reporting|logging|tracking|monitoring)\w{2,20}ing)\b)/,
  /^(?:tool|mcp|api|rpc|http|dns|ssl|tls|io|os|git|npm|sql|db|database|syntax|parse|runtime|server|client|network|validation|execution|internal(?: server)?)[ _](?:call |execution )?(?:error|failed)(?: ?[:(]| -?\d|\.?$)/,
  /^(?:Traceback \(most recent|<(?:tool_use_)?error>|(?:request|command|operation|query|connection|authentication) (?:failed|timed out|refused)\b|(?:failed|unable) to \w|(?:could not|couldn't|cannot|can't) (?:find|open|read|connect|access|parse|resolve|be)\b)/,
  /^(?:HTTP(?:\/[\d.]{1,3})? [45]\d\d\b|[45]\d\d:? (?:bad|unauth|forbidden|not |method|conflict|unprocess|too many|internal|service|gateway|client error|server error))/,
  /^(?:(?:permission|access) denied|unauthorized|forbidden|rate limit exceeded|too many requests|timed out|invalid (?:argument|parameter|input|request|api key)s?)(?:[:.!]| for | after |$)/,
  /^(?:no such \w|(?:[\w./'"-]{1,80} ){0,3}(?:not found|does not exist)(?:[:.!]|$)|curl: \(\d)/,
  /^(?:\[(?:Errno|WinError) -?\d|E(?:NOENT|ACCES|PERM|ISDIR|NOTDIR|EXIST|NOSPC|PIPE|CONN\w{4,8}|TIMEDOUT|NOTFOUND)\b|(?:is|not) a directory\b)/,
  /^(?:missing required \w|unknown tool\b|\d{1,3} validation errors? for |tool \S{1,80} (?:timed out|failed|not found))/,
  /^(?:ошибка|fehler|erreur|errore|erro|fout|błąd|hata|错误|錯誤|エラー|오류) ?[:：!]/,
);

/** Anywhere in what a program printed: it crashed. */
export const CRASH = anyOf(
  'm',
  /^(?:\[stderr\] )?(?:Traceback \(most recent call last\)|Exception in thread |panic: |Segmentation fault|fatal: |npm (?:ERR!|error) )/,
  /^(?:\[stderr\] )?(?:[\w.]{0,60}(?:Error|Exception): |thread '.{1,80}' panicked|(?:PHP )?Fatal error: )/,
);

/** A stack trace under an error, which makes a long text an error still. */
export const STACK = /^Traceback \(most recent|\n {1,8}at \S|\n\tat /;

/** A line such as `cat: …`, in which a program speaks for itself. */
export const FROM_PROGRAM = /^(?:\[stderr\] )?[\w/.-]{1,80}: /;

/** A program's error about what it was pointed at. */
export const NO_ACCESS =
  /no such file|permission denied|is a directory|not a directory|ENOENT|EACCES|(?:file|path)\b.{0,200}(?:not found|does not exist)/i;

/** The program never got to its work, so a check has given no verdict. */
export const NEVER_RAN =
  /command not found|: not found$|is not recognized as|No module named '?(?:pytest|unittest)\b|can't open file|Missing script|no test specified|error: unrecognized arguments|^(?:\w{0,20}error: )?(?:command|execution|process) timed out/im;

/** At the start of a text: a person, or a rule of theirs, did not allow the call. */
export const REJECTION = anyOf(
  'i',
  /^(?:<\w{1,20}>|\w{1,12}: |\[(?:operation cancelled\] reason: )?)?(?:the )?user (?:has )?(?:denied|rejected|declined|refused|cancell?ed (?:the )?tool|(?:doesn['’]t|does not|did not) (?:want to (?:proceed|take)|allow|approve))/,
  /^(?:\w{1,12}: )?(?:(?:\w{1,12} ){1,3}was not (?:executed|allowed|approved)|(?:the |this )?tool (?:call |use |execution ){1,2}(?:was |has been )?(?:denied|rejected|not approved))/,
  /^(?:\w{1,12}: |\[)?(?:\w{1,20} ){0,5}(?:denied|rejected|declined|cancell?ed|aborted|interrupted) by (?:the )?(?:user|operator|human(?! review))/,
  /^(?:\w{1,12}: )?(?:permission to use .{1,400} (?:has been|was) denied|\w{1,12} requested permissions to .{1,400} haven['’]t granted)/,
);

/** Frameworks throw these to wait for a person's approval, and to pass the work to another agent. Neither is a fault. */
export const PAUSED =
  /^(?:Error: )?[\w.]{0,60}\b(?:(?:Graph|Node)Interrupt|InterruptException|ApprovalRequired|CallDeferred)\b|^[([]{1,2}Interrupt\(/;
export const HANDED_OVER = /^(?:Error: )?[\w.]{0,60}\bParentCommand\b|^Command\((?=.{0,4000}\bgoto=)/s;

/** At the start of a text: the call never ran, for a reason that is no fault of its own. */
export const CALLED_OFF = anyOf(
  'i',
  PAUSED,
  /^(?:<\w{1,20}>|\w{1,12}: )?(?:cancell?ed: parallel|sibling tool call|(?:asyncio\.)?(?:exceptions\.)?CancelledError|skipped(?::| due to| because))/,
  /^(?:<\w{1,20}>|\w{1,12}: )?[^\n]{0,160}\b(?:cancell?ed|skipped|aborted|not (?:executed|run))\b[^\n]{0,40}\b(?:another|sibling|parallel|previous|earlier|prior) (?:\w{1,12} )?(?:tool|call|message)/,
  /^(?:<\w{1,20}>|\w{1,12}: )?(?:(?:this )?(?:tool |call |action |command ){0,2}(?:is )?(?:awaiting|waiting for|paused for) (?:\w{1,12} )?(?:approval|confirmation)\W{0,3}$)/,
);

export const DISAPPROVAL = /^\W{0,3}(?:fail(?:ed)?|reject(?:ed)?|changes requested|not approved)\b(?! to)/i;

/** At the start of a look-up's text: it found nothing. */
export const NOTHING_FOUND = anyOf(
  'i',
  /^(?:none|null|nil|undefined|\(\)|empty set\b.{0,20}|[<([](?:no output|empty)[>)\]])$/,
  /^(?:no|0|zero) (?:[\w-]{1,20} ){0,3}(?:results?|match(?:es)?|rows?|records?|hits|found)\b/,
  /^(?:found (?:0|no)\b|nothing (?:was )?(?:found|matched)|(?:[\w,]{1,20} ){0,5}(?:did not|didn['’]t|could not|couldn['’]t) (?:find|match|return) any|(?:\w{1,20} ){0,5}returned (?:no|0) )/,
  /^(?:ничего не найдено|keine (?:ergebnisse|treffer)|aucun résultat|sin resultados|no se encontr|nenhum resultado|未找到|没有找到)/,
);

/** What a tool says when it hands back a command that has not ended. */
export const RUNNING =
  /\b(?:running|started|launched|moved|continuing|sent) (?:\w{1,12} )?(?:in|to) (?:the )?background\b|\bbackgrounded\b|\bbackground (?:task|job|process|shell|command|PIDs?)\b.{0,40}(?:\d|started)|\brunning with (?:session|cell|pid|id)\b|\b(?:is|command|process) still running\b|\bhas no new output after\b/i;

/** A job that is still under way. */
export const PENDING =
  /\b(?:running|pending|queued|in[ _-]?progress|processing|waiting|starting|building|deploying|provisioning|creating|not (?:yet|ready|done|finished)|still)\b|(?:done|ready|finished|completed?)["']?: ?false/i;

// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal codes begin with the escape character
const TERMINAL_CODE = /\x1b(?:\[[\d;?]{0,40}[A-Za-z]|\(B)|\r(?=\n)/g;

/** The text without colours, and with plain line breaks. */
export function withoutTerminalCodes(text: string): string {
  return text.includes('\x1b') || text.includes('\r')
    ? text.replace(TERMINAL_CODE, '').replaceAll('\r', '\n')
    : text;
}
