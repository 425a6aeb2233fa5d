// The first screen: how the agent is doing, where it fails, what the gates buy, and what to do next.

import type { Child, PropsWithChildren } from 'hono/jsx';
import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Policy } from '../../contract/policy.js';
import type { Report } from '../../contract/report.js';
import { thresholdsOf } from '../../decision/thresholds.js';
import type { Fix } from '../../report/present/failures.js';
import { fixesOf, noPatternNote } from '../../report/present/failures.js';
import { counted, percent, range, SCORE_MEANINGS } from '../../report/present/format.js';
import { recoveryText } from '../../report/present/guarantees.js';
import { auditStep, labellingSteps } from '../../report/present/next-steps.js';
import { bestAccuracy, unscoredNote } from '../../report/present/notes.js';
import { savingsHeadline, savingsText } from '../../report/present/savings.js';
import { gateEffect, servedGates } from '../../report/present/served.js';
import { Badge, GateStatus } from '../parts.js';
import type { RunsLink } from '../paths.js';
import { auditPath, queuePath } from '../paths.js';
import { HIGH_SCORE } from '../runs-page.js';

/** A page saved as a file has no `runsOf`, since it has no service to link to. */
export type Subject = { report: Report; policy: Policy; runsOf?: RunsLink | undefined };

export const FIXES_AT_A_GLANCE = 3;

export function Overview(subject: Subject): JSX.Element {
  return (
    <div class="halves overview">
      <Doing {...subject} />
      <Failing {...subject} />
      <Buying {...subject} />
      <NextSteps {...subject} />
    </div>
  );
}

function Answer({ question, children }: PropsWithChildren<{ question: string }>): JSX.Element {
  return (
    <section class="card" aria-label={question}>
      <h2 class="question">{question}</h2>
      {children}
    </section>
  );
}

function Doing({ report, runsOf }: Subject): JSX.Element {
  const { accuracy, basis, ...interval } = bestAccuracy(report);
  const { trust, errors, runs, waste, histograms } = report;
  const erredWhenSure = histograms.reported.some(({ lo, wrong }) => lo >= HIGH_SCORE && wrong > 0);
  return (
    <Answer question="How is it doing?">
      <p class="headline">
        {accuracy === null
          ? `${counted(runs, 'run')}, none labelled yet`
          : `Right ${percent(accuracy)} of the time`}
      </p>
      <p class="soft">
        {accuracy === null
          ? 'A label says whether a run was right. Until there are some, only its calls tell how it went.'
          : `Probably ${range(interval)}. ${basis}`}
        {unscoredNote(report)}
      </p>
      {errors.length > 0 && (
        <p>
          {percent(waste.failed / waste.calls)} of its {counted(waste.calls, 'call')} failed.
        </p>
      )}
      {accuracy !== null && <p>{trust.headline}</p>}
      {runsOf && erredWhenSure && (
        <a href={runsOf({ correct: 'false', score: 'reported', minScore: `${HIGH_SCORE}` })}>
          See the runs that were confident and wrong
        </a>
      )}
    </Answer>
  );
}

function Failing({ report, runsOf }: Subject): JSX.Element {
  const fixes = fixesOf(report);
  const isClear = report.patterns.some(({ strength }) => strength === 'clear');
  return (
    <Answer question="Where does it fail? What do I fix first?">
      <Fixes fixes={fixes.slice(0, FIXES_AT_A_GLANCE)} runsOf={runsOf} />
      <p class="note">
        {!isClear && noPatternNote(report)}{' '}
        {fixes.length > FIXES_AT_A_GLANCE && <a href="#failures">{fixes.length - FIXES_AT_A_GLANCE} more</a>}
      </p>
    </Answer>
  );
}

const TAG_TONES = { alert: 'bad', growing: 'warn', possible: 'plain' } as const;

export function Fixes({
  fixes,
  first = 0,
  runsOf,
}: {
  fixes: Fix[];
  first?: number;
  runsOf: RunsLink | undefined;
}): JSX.Element {
  return (
    <ol class="list fixes" style={`counter-reset: item ${first}`}>
      {fixes.map(({ messages, advice, code, tag, runs }) => (
        <li>
          <div>
            {messages.map((message, index) => (
              <p>
                {index === 0 && tag && <Badge tone={TAG_TONES[tag]}>{tag}</Badge>} {message}{' '}
                {runs &&
                  (runsOf ? (
                    <a href={runsOf(runs.filters)}>{counted(runs.count, 'run')}</a>
                  ) : (
                    `(${counted(runs.count, 'run')})`
                  ))}
              </p>
            ))}
            {advice && (
              <p class="soft">
                {advice} {code && <code>{code}</code>}
              </p>
            )}
          </div>
        </li>
      ))}
    </ol>
  );
}

function Buying({ report, policy, runsOf }: Subject): JSX.Element {
  const { savings } = report;
  // A file's reader has the agent's own confidence at hand, and no service to work out the other scores.
  const own =
    !runsOf &&
    report.trust.score === 'reported' &&
    report.served.score !== 'reported' &&
    report.histograms.reported.length > 0;
  const gate = own
    ? recoveryText(thresholdsOf(policy, 'reported', report.served.intent ?? undefined))
    : servedGates(report).recovery;
  const score = own ? 'reported' : report.served.score;
  const effect = own ? undefined : gateEffect(report);
  return (
    <Answer question="What do the gates buy?">
      <p class="headline">{savings ? savingsHeadline(savings) : `${gate.rule}.`}</p>
      {savings && (
        <p>
          {savingsText(savings)}{' '}
          {savings.total && `In this unit, a wrong answer costs ${policy.settings.wrongAnswerCost}.`}
        </p>
      )}
      <p class={savings ? 'soft' : undefined}>
        <GateStatus status={gate.status} /> {savings && `${gate.rule}.`} {effect ?? gate.promise}
      </p>
      <p class="note">
        To recover is to look further before answering, and <i>{score}</i> is {SCORE_MEANINGS[score]}.{' '}
        {STATUS_MEANINGS[gate.status]} <a href="#gates">More on the gates</a>
      </p>
    </Answer>
  );
}

const STATUS_MEANINGS: Record<string, string> = {
  certified: 'A certified gate keeps a stated limit on the harm that it does.',
  default: 'A default gate needs no labels, and promises nothing.',
  estimated: 'An estimated gate is the one that should cost least.',
  inherited: 'An inherited gate was certified on other runs than this release’s.',
  withdrawn: 'A gate is withdrawn when newer runs break its promise.',
};

const STEPS_AT_A_GLANCE = 3;

function NextSteps({ report, runsOf }: Subject): JSX.Element {
  const { agent, served, judge, savings, labelled, runs } = report;
  const link = (path: string, words: string): Child => runsOf && <a href={path}>{words}</a>;
  const { outlook } = served;
  const worst = fixesOf(report)[0]?.runs;
  const labelling =
    labellingSteps(served).join(' ') || (labelled === 0 && 'Label about a hundred runs, picked at random.');
  const isUnaudited = judge && outlook && outlook.audit.tasks > 0 && judge.audited < judge.judged;
  const steps: [string | false | null, Child?][] = [
    [isUnaudited && auditStep(outlook), link(auditPath(agent), 'Audit the judge')],
    [
      labelled < runs || outlook?.certificate.tasks ? labelling : false,
      labelled < runs && link(queuePath(agent), 'Label runs'),
    ],
    [
      labelled > 0 &&
        !outlook?.byCost &&
        'Say what a wrong answer costs, to get the gates that cost you least.',
      link('#settings', 'Set a cost'),
    ],
    [
      !savings &&
        'Have the agent obey its gates, through a client or by posting "gated": true. This page then shows what they saved.',
    ],
    [
      worst !== undefined && 'Read some runs of the first failure, and mend what they have in common.',
      worst && runsOf && link(runsOf(worst.filters), 'Read them'),
    ],
    [
      savings && 'Keep labelling a few runs at random, so that a change in the agent shows.',
      link(queuePath(agent), 'Label runs'),
    ],
  ];
  return (
    <Answer question="What do I do next?">
      <ol class="list fixes">
        {steps
          .filter(([text]) => text)
          .slice(0, STEPS_AT_A_GLANCE)
          .map(([text, action]) => (
            <li>
              <p>
                {text} {action}
              </p>
            </li>
          ))}
      </ol>
    </Answer>
  );
}
