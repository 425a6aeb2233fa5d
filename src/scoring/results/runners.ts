// What test runners, compilers and linters print. A runner's summary has a fixed shape, so it can be told from
// the names of tests and from what they log. Every repetition that could backtrack is bounded.
import { anyOf } from './wording.js';

const LABEL = String.raw`(?:Tests?(?: Suites| Files| summary)?|Errors|Results?|Summary|test result: \w+\.|ok \||FAILED \|):? {1,12}`;
const COUNT = String.raw`\d{1,7} (?:(?:sub)?tests? )?(?:pass(?:ed|ing)?|fail(?:ed|ing|ures?)?|errors?|x(?:pass|fail)ed|skip(?:ped)?|deselected|collected|pending|todo|ignored|measured|filtered out|warnings?|flaky|reruns?|total)`;

/** A line of counts and nothing else, as from pytest, Jest, Vitest, Mocha, Cargo and Playwright. */
const COUNTS_LINE = new RegExp(
  String.raw`^[= ]{0,120}(?:${LABEL})?(?:${COUNT}(?:[,;] | \| )?){1,12}(?:(?:finished)? in [\d.]{1,12} ?s(?:econds)?)?(?: \(.{1,30}\))?[= ]{0,120}$`,
  'gm',
);

const FAILED_SUMMARY = anyOf(
  'm',
  /^FAILED \((?:failures|errors|unexpected)|^FAIL(?:\t|$)|^--- FAIL: |"Action":"fail"|^[#ℹ] (?:fail|cancelled) [1-9]/,
  /^(?:\[\w{4,7}\] )?(?:BUILD FAIL|Tests run: \d{1,7}, (?:Failures: 0, Errors|Failures): [1-9]|(?:-> )?\[Help 1\])/,
  /^FAIL Required test coverage|coverage threshold for .{1,80} not met|^!{2,80} (?:KeyboardInterrupt|Interrupted)|^Segmentation fault|^\d{1,7} examples?, .{1,40} errors? occurred/,
  /^Found [1-9]\d{0,5} errors?\b(?! \(\d{1,6} fixed, 0 remaining)|^error: could not compile|^make(?:\[\d\])?: \*\*\*|^\S{1,300}(?::| -) error TS\d/,
);

/** Summaries without a failure. Each captures how many tests there were, and how many of them were skipped. */
const TOTALS = [
  /^Ran (\d{1,7}) tests? in .{1,20}\n+OK(?: \(skipped=(\d{1,7}))?/gm,
  /Tests run: (\d{1,7}), Failures: 0, Errors: 0(?:, Skipped: (\d{1,7}))?/g,
  /^(\d{1,7}) (?:example|spec|test)s?, 0 failures(?:, (\d{1,7}) (?:pending|skipped))?/gm,
  /^[#ℹ] pass (\d{1,7})$/gm,
];

/** Go and Gradle give a line to each package, and no count. */
const PACKAGE_PASSED =
  /^ok\s{1,4}\S{1,300}\s{1,4}(?:\(cached\)|[\d.]{1,12}s)(?!.{0,80}\[no tests to run)|"Action":"pass".{1,300}"Test":|:test$(?=[\s\S]{0,4000}BUILD SUCCESSFUL)/m;

/** `pytest -qq` prints its progress and no summary. */
const PROGRESS_LINE = /^(?:\S{1,300} )?([.sxXFE]{1,200}) {1,200}\[100%\]$/m;

const NO_TESTS = anyOf(
  'im',
  /\bno tests? (?:ran|run|found|to run|files|suites? found|collected|executed|(?:were|was) (?:run|found|executed)|matched|is available)/,
  /^Ran 0 tests|^collected 0 items|\bTests are skipped|:test (?:NO-SOURCE|SKIPPED)|^\W{0,3}(?:all (?:\d{1,7} )?tests (?:were )?skipped|0 tests\b)/,
);

/** What the runners' summaries in a text come to. Any failure counts, and then any pass. */
export function summaryOf(text: string): 'failed' | 'ok' | 'empty' | undefined {
  const counts = text.match(COUNTS_LINE)?.join('\n') ?? '';
  const progress = PROGRESS_LINE.exec(text)?.[1] ?? '';
  if (/\b[1-9]\d* (?:\w*tests? )?(?:fail|error)/.test(counts) || /[FE]/.test(progress)) return 'failed';
  if (FAILED_SUMMARY.test(text)) return 'failed';

  // A file counts as passed even if all of its tests were skipped.
  const ofTests = counts.replace(/Test (?:Suites|Files).*/g, '');
  if (/\b[1-9]\d* (?:tests? )?x?pass/.test(ofTests)) return 'ok';
  const totals = TOTALS.flatMap((pattern) => [...text.matchAll(pattern)]);
  if (totals.some(([, total, skipped = 0]) => Number(total) > Number(skipped))) return 'ok';
  // Go says `ok` of a package whose tests were all skipped.
  if (PACKAGE_PASSED.test(text))
    return text.includes('--- SKIP') && !text.includes('--- PASS') ? 'empty' : 'ok';
  const ranNone = /pass|skip|deselected|collected|pending|todo|xfail|\b0 total/.test(ofTests);
  if (ranNone || totals.length > 0 || NO_TESTS.test(text)) return 'empty';
  return progress ? (progress.includes('.') ? 'ok' : 'empty') : undefined;
}

/** Whether a runner's summary counts tests that passed or failed. */
export function countsTests(text: string): boolean {
  const counts = /\d (?:pass|fail)/.test(text) ? (text.match(COUNTS_LINE) ?? []) : [];
  return counts.some((line) => /pass|fail/.test(line)) || /^Ran \d{1,7} tests? in /m.test(text);
}

/** A runner says that it tries the failed tests again, or that some passed only then. */
const RETRY =
  /^\W{0,8}(?:re-?(?:try|trying|run|running)\b.{0,60}\b(?:fail(?:ed|ing)|flaky|attempt|summary)|(?:attempt|try) [2-9]\b|.{0,100}\bFlakes: [1-9])/gim;

/** What follows the last retry, if there was one. `isRetried`: the command says so, and the output need not. */
export function lastTry(text: string, isRetried = false): string | undefined {
  const failed = isRetried
    ? [...text.matchAll(COUNTS_LINE)].findLast(([line]) => /fail|error/.test(line))
    : undefined;
  const start = failed ? failed.index + failed[0].length : [...text.matchAll(RETRY)].at(-1)?.index;
  return start === undefined ? undefined : text.slice(start).trim();
}

// The rest is for output without a summary: a script of the agent's own, or a runner's lines cut by `head`.

/** The line of a test that passed, whose name may hold any word. */
export const PASSED_TEST_LINE =
  /^ {0,16}(?:[✓✔√]|ok \d|--- PASS|=== RUN).*|^.{1,300}(?:\.\.\. ok| PASSED\b.{0,100})$/gm;

/** One test is marked as failed. Scripts print this and still exit with 0. */
export const FAILED_TEST = anyOf(
  'm',
  /^[\s✗✘❌[]{0,8}(?:--- FAIL|FAIL(?:ED|URES?)?\b(?!: 0)|not ok \d|AssertionError)|^={2,80} (?:FAILURES|ERRORS) =/,
  /(?:\.\.\.|::\S{1,200}) (?:FAIL(?:ED)?|ERROR)\b|F[.sxFE]{0,80} {1,80}\[ {0,2}\d{1,3}%\]|\b(?:status|outcome|result)\W{2,6}fail/,
  /\b(?:[Ff]ailures|[Ff]ailed(?:Tests)?)(?<!expected failures)(?:\\?"?:\s{0,6}|=)[1-9]|(?:[Ss]ome|SOME) (?:tests failed|TESTS FAILED)/,
);

/** Counts of 0 are no failures. */
export const FAILURE_WORDS = anyOf(
  'm',
  /(?<![\w.-])[1-9]\d{0,5} (?:(?:tests?|specs?|examples?|checks?) )?(?:failed|failing|failures?|errors?)(?=[,.;:)|]| in | out of | ?$| \(| generated| found| [=|])/,
  /(?:[Bb]uild|[Cc]ompilation|[Tt]ests?) (?:failed|FAILED)(?!: 0)(?<!(?:\b0|[Nn]o) tests? failed)|\b[Ee]rrors(?::\s{1,6}|=)[1-9]|(?:not|n't) (?:pass|ok\b|succe|good|correct|valid|healthy)|^[Ff]alse$|^\W{0,3}[Ff]ail(?:ed|ure)?\W{0,3}$/,
  /^error(?:\[E\d{1,5}\]|: aborting|: .{1,300}\n {1,8}-->)|\d\)?: (?:fatal )?error\b|\berror (?:TS|CS)\d|^(?:vet: )?\S{1,300}:\d{1,6}:\d{1,4}: (?! |warning|note|info|remark)/,
  /^ {2,8}\w{0,40}Error(?: \[\w{1,40}\])?: |^ {0,8}[✗✘✕❌] |undefined reference to/,
);

/** A count of tests or of passes, in JSON or in words. */
const PASS_COUNT =
  /(?:["'](?:(?:num)?_?(?:passe[ds]|total)(?:_?tests)?|tests(?:_?(?:run|passed))?)\\?["']|\bpassed): {0,8}(\d|\[\])|\b(\d)\d{0,6} (?:tests? )?(?:passed|passing|runs,)/gi;

/** Whether it counts no pass, or else no test. */
export function countsNoPass(text: string): boolean {
  const counts = Array.from(text.matchAll(PASS_COUNT), ([all, after, before]) => ({
    all,
    isZero: /[0[]/.test(after ?? before ?? ''),
  }));
  const passes = counts.filter(({ all }) => /pass/i.test(all));
  return counts.length > 0 && (passes.length > 0 ? passes : counts).every(({ isZero }) => isZero);
}

/** pytest's `PASSED [ 40%]` is not the whole run's. */
export const SUCCESS_WORDS =
  /\b(?:pass(?:e[ds]|ing)?(?! {1,200}\[ )|ok|success(?:ful(?:ly)?)?|succeeded|green|good|excellent|correct|valid|healthy|(?:0|no) (?:tests? )?fail\w*)\b|[✓✔✅]|passed_?tests\W{1,4}[1-9]|^true$|fail\w{0,10}\\?["']?: ?(?:0\b|\[\])/i;

export const BUILD_PASSED =
  /^(?:\[INFO\] )?BUILD SUCCESS|^ {0,8}Finished .{0,80}target\(s\)|^All checks passed/m;
