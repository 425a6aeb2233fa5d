import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Policy } from '../../contract/policy.js';
import type { Report } from '../../contract/report.js';
import { counted } from '../../report/present/format.js';
import {
  allowedRegion,
  bestWithin,
  limitOf,
  limitText,
  servedTradeOff,
  tradeOffsOf,
  tradeOffsTable,
} from '../../report/present/trade-offs.js';
import { Legend } from '../charts/series.js';
import { tradeOffChart } from '../charts/trade-offs.js';
import { Card, ChartFigures, Figures } from '../parts.js';

const GATES = {
  recovery: { title: 'Recover before answering', gain: 'caught' },
  stop: { title: 'Stop early', gain: 'costSaved' },
} as const;

type Props = { report: Report; policy: Policy };

/** It takes both verdicts to weigh wrong runs caught against correct ones disturbed. */
export function WhatIf({ report, policy }: Props): JSX.Element | null {
  const weighable = tradeOffsOf(report, 'recovery').some(
    ([row]) => row?.caught != null && row.disturbed !== null,
  );
  if (!weighable) return null;
  return (
    <>
      <Card
        title="What if"
        lede={`Every threshold, replayed on ${counted(report.gates.whatIf.runs, 'labelled run')} that obeyed no fitted gate. A gate disturbs the correct runs that it holds back, so higher and further left is better. The served gate keeps a margin, since it must hold on new runs.`}
      />
      <div class="halves">
        <GateCard report={report} policy={policy} gate="recovery" />
        <GateCard report={report} policy={policy} gate="stop" />
      </div>
    </>
  );
}

function GateCard({ report, policy, gate }: Props & { gate: keyof typeof GATES }): JSX.Element | null {
  const { title, gain } = GATES[gate];
  const series = tradeOffsOf(report, gate);
  if (series.length === 0) return null;
  const limit = limitOf(report.served, gate, policy.settings);
  const [served, best] = [servedTradeOff(report, gate), bestWithin(report, gate, limit)];
  const allowed = limit && allowedRegion(report.gates.whatIf, limit);
  return (
    <div class="card">
      <div class="row spread">
        <h3>{title}</h3>
        <Legend names={series.flatMap(([row]) => row?.rule ?? [])} />
      </div>
      <div class="chart">{tradeOffChart(series, gain, served, allowed)}</div>
      <Figures
        label={`${title}: the served gate and the best allowed settings`}
        table={tradeOffsTable([served, ...best])}
      />
      <p class="note">
        {limit ? `The gate ${limitText(limit)}.` : 'The gate is chosen by cost, with no bound.'}
        {limit && best.length === 0 && ' No setting keeps that.'}
      </p>
      <ChartFigures tables={{ [`${title}: every setting`]: tradeOffsTable(series.flat()) }} />
    </div>
  );
}
