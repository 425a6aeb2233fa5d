// The gates in full: what is served, what it saved, the other scores' thresholds, and earlier policies.

import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Policy } from '../../contract/policy.js';
import { SCORE_NAMES } from '../../contract/vocabulary.js';
import { recommendedOf } from '../../decision/gates.js';
import { thresholdsOf } from '../../decision/thresholds.js';
import { CHOOSING_KEY, CHOOSING_TITLE, choosingTable } from '../../report/present/answers.js';
import { NO_FIGURE, shortened, whole } from '../../report/present/format.js';
import type { GateText } from '../../report/present/guarantees.js';
import { forecastText, ownStopOf, recoveryText, stopText } from '../../report/present/guarantees.js';
import { nextSteps } from '../../report/present/next-steps.js';
import { recoveryNotes } from '../../report/present/notes.js';
import { savingsBasis, savingsText } from '../../report/present/savings.js';
import { gateEffect, releaseNotes, servedGates } from '../../report/present/served.js';
import { attemptsTable, gateRatesKey, gateRatesTable } from '../../report/present/tables.js';
import { Card, GateStatus, Grid, Notes, Time } from '../parts.js';
import { Details } from './details.js';
import type { Subject } from './overview.js';
import { WhatIf } from './what-if.js';

export type PastPolicy = Omit<Policy, 'model'>;

export function Gates({
  history = [],
  ...subject
}: Subject & { history?: PastPolicy[] | undefined }): JSX.Element {
  const { report, policy, runsOf } = subject;
  const { served, savings } = report;
  const details = [
    { title: 'What they saved', notes: savings ? [savingsText(savings), ...savingsBasis(savings)] : [] },
    { title: 'Gates by intent', table: gateRatesTable(report), key: gateRatesKey(report) },
    { title: 'Recovery', notes: recoveryNotes(report) },
    { title: 'Attempts', table: attemptsTable(report) },
    { title: CHOOSING_TITLE, table: choosingTable(report.choosing), key: CHOOSING_KEY },
  ];
  return (
    <>
      <Card
        title="What it is served"
        lede="A gate holds a run back when its score is low. To hand over is to give the task to someone else, and to stop is to give up early."
      >
        <GateList gates={Object.values(servedGates(report))} />
        <Notes
          notes={[
            gateEffect(report) ?? [],
            forecastText(served),
            releaseNotes(report),
            nextSteps(served),
          ].flat()}
        />
      </Card>
      <Details details={details} runsOf={runsOf} />
      <WhatIf report={report} policy={policy} />
      <OtherScores {...subject} />
      <History policies={history} served={policy.policy} />
    </>
  );
}

function GateList({ gates }: { gates: GateText[] }): JSX.Element {
  return (
    <ol class="list gates">
      {gates.map(({ rule, status, promise }) => (
        <li>
          <GateStatus status={status} />
          <p>
            <b>{rule}.</b> <span class="soft">{promise}</span>
          </p>
        </li>
      ))}
    </ol>
  );
}

function OtherScores({ report: { served, histograms }, policy }: Subject): JSX.Element | null {
  const gates = SCORE_NAMES.filter((score) => histograms[score].length > 0).flatMap((score) => {
    const thresholds = thresholdsOf(policy, score, served.intent ?? undefined);
    const stops = thresholds.stop > 0 && score !== served.next.score;
    const recovery = recoveryText(thresholds);
    // "Never recover" and "Always recover" name no score.
    const rule = recovery.rule.includes(score) ? recovery.rule : `${recovery.rule} on ${score}`;
    return [
      ...(score === served.score ? [] : [{ ...recovery, rule }]),
      ...(stops ? [stopText(ownStopOf(thresholds))] : []),
    ];
  });
  if (gates.length === 0) return null;
  return (
    <Card
      title="Other thresholds"
      lede="For an agent that compares a score itself, in place of those above. Each has its own allowance of harm, so follow those of one score."
    >
      <GateList gates={gates} />
    </Card>
  );
}

function History({ policies, served }: { policies: PastPolicy[]; served: number }): JSX.Element | null {
  if (policies.length === 0) return null;
  return (
    <Card
      title="Policy history"
      lede="A policy is the gates of one fit. The setting pinnedPolicy rolls back to one."
    >
      <Grid
        label="Policies"
        head={['policy', 'fitted (UTC)', 'version', 'labelled', 'recovery', 'stop', 'attempts']}
      >
        {policies.map((policy) => {
          const thresholds = thresholdsOf({ ...policy, model: null }, recommendedOf(policy));
          return (
            <tr>
              <th scope="row">{policy.policy === served ? `${served} (served)` : policy.policy}</th>
              <td>{policy.fittedAt && <Time at={policy.fittedAt} />}</td>
              <td>{shortened(policy.version ?? NO_FIGURE, 30)}</td>
              <td>{whole(policy.labelled)}</td>
              {[recoveryText(thresholds), stopText(thresholds.next)].map(({ rule, status }) => (
                <td class="words">
                  {rule} <GateStatus status={status} />
                </td>
              ))}
              <td>{thresholds.maxAttempts}</td>
            </tr>
          );
        })}
      </Grid>
    </Card>
  );
}
