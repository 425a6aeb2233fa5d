import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Report } from '../../contract/report.js';
import { SCORE_NAMES, type ScoreName } from '../../contract/vocabulary.js';
import { SIGNALS_KEY, signalsTable } from '../../report/present/answers.js';
import { decimal, percent, SCORE_MEANINGS, whole } from '../../report/present/format.js';
import {
  bandText,
  binsTable,
  SCORES_KEY,
  scoresTable,
  type Table,
  tableOf,
} from '../../report/present/tables.js';
import { histogramChart, reliabilityChart } from '../charts/reliability.js';
import { Card, ChartFigures, Empty } from '../parts.js';
import { Details } from './details.js';

const HOW_TO_GET: Record<ScoreName, string> = {
  reported: 'Post confidence with runs or events.',
  evidence: 'Post tool calls as events to have them scored.',
  probability: 'It takes a fit on enough labels: 100 labelled runs, with 10 of each verdict, always do.',
};

export function Scores({ report }: { report: Report }): JSX.Element {
  const lacks = (name: ScoreName): number => Number(report.histograms[name].length === 0);
  const details = [
    { title: 'The scores in figures', table: scoresTable(report), key: SCORES_KEY },
    { title: 'Signals', table: signalsTable(report), key: SIGNALS_KEY },
  ];
  return (
    <>
      <Card title={report.trust.headline}>
        <p>{report.trust.detail}</p>
        <p class="note">
          A score that means what it says lies on the dashed diagonal. Each dot is a bin of runs with its 95%
          interval, and the pale line is the best rising fit.
        </p>
      </Card>
      <div class="thirds">
        {SCORE_NAMES.toSorted((a, b) => lacks(a) - lacks(b)).map((name) => (
          <ScoreCard report={report} name={name} />
        ))}
      </div>
      <Details details={details} runsOf={undefined} />
    </>
  );
}

function ScoreCard({ report, name }: { report: Report; name: ScoreName }): JSX.Element {
  const [block, bands] = [report.scores[name], report.histograms[name]];
  if (bands.length === 0) return <Empty title={`No ${name} score yet`}>{HOW_TO_GET[name]}</Empty>;
  return (
    <div class="card">
      <div class="row spread">
        <h3 style={`color: var(--${name})`}>{name}</h3>
        <span class="note">{SCORE_MEANINGS[name]}</span>
      </div>
      <div class="chart">
        {block && reliabilityChart(name, block)}
        {histogramChart(name, bands)}
      </div>
      {!block && <p class="note">The diagram appears with the first label.</p>}
      <ChartFigures tables={tablesOf(report, name)} />
    </div>
  );
}

function tablesOf({ scores, histograms }: Report, name: ScoreName): Record<string, Table> {
  const block = scores[name];
  return {
    ...(block && {
      [`Bins of ${name}`]: binsTable(block),
      [`Isotonic curve of ${name}`]: tableOf(block.curve, {
        score: ({ score }) => decimal(score, 3),
        correct: ({ accuracy }) => percent(accuracy),
      }),
      [`Parts of the Brier score of ${name}`]: tableOf(Object.entries(block.decomposition), {
        part: ([part]) => part,
        value: ([, value]) => decimal(value, 4),
      }),
    }),
    [`Histogram of ${name}`]: tableOf(
      histograms[name].filter(({ runs }) => runs > 0),
      {
        score: bandText,
        runs: ({ runs }) => whole(runs),
        correct: ({ correct }) => whole(correct),
        wrong: ({ wrong }) => whole(wrong),
      },
    ),
  };
}
