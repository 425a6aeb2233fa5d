// The first screen, worked out once. The service's page, a file's page and the terminal all print it.
// Whose word the labels are, and how far the gate has come, are each one of a few exclusive states, and
// those choose the sentences. So no two sentences can rest on different readings of the report.
import type { Report } from '../../contract/report.js';
import { counted, thatApply, whole } from '../present/format.js';
import { auditStep, labellingStep } from '../present/next-steps.js';
import type { Answer, Item } from '../present/table.js';
import { accuracyAnswer, type Basis, basisOf } from './accuracy.js';
import { fixesOf } from './fixes.js';
import { gateAnswer, type Stage, stageOf } from './gate.js';

export const AT_A_GLANCE = 3;

export function overviewOf(report: Report): Answer[] {
  const [basis, stage] = [basisOf(report), stageOf(report)];
  if (report.runs === 0) return [accuracyAnswer(report, basis)];
  const fixes = fixesOf(report);
  const isClear = report.patterns.some(({ strength }) => strength === 'clear');
  const noPattern =
    basis !== 'none' && !isClear && 'No kind of run is clearly wrong more often than the rest.';
  return [
    accuracyAnswer(report, basis),
    {
      question: 'What do I fix first?',
      lines: thatApply(noPattern, basis === 'none' && fixes.length === 0 && 'Nothing shows without labels.'),
      items: fixes.slice(0, AT_A_GLANCE),
    },
    gateAnswer(report, basis, stage),
    { question: 'What do I do next?', lines: [], items: stepsOf(report, basis, stage).slice(0, AT_A_GLANCE) },
  ];
}

const STEPS = {
  score: "Post each run's tool calls or its confidence, so that it has a score.",
  label: 'Label about a hundred runs, picked at random.',
  audit: "Audit about a hundred of the judge's labels, picked at random.",
  controls: 'Label more control runs, which ignore the gate. They would make it better.',
  cost: 'Say what a wrong answer costs (wrongAnswerCost), to get the gates that cost you least.',
  obey: 'Have the agent obey, through a client or by posting "gated": true, to see what that saves.',
  upkeep: 'Keep labelling a few runs at random, so that a change in the agent shows.',
};

function stepsOf({ served, runs, labelled, labels, judgeCalls }: Report, basis: Basis, stage: Stage): Item[] {
  const { outlook, recovery, handOver, gates } = served;
  const action = runs > labelled + labels.stopped ? 'label' : undefined;
  const labelling = labellingStep(served) ?? (basis === 'none' ? STEPS.label : undefined);
  const steps: Item[] = stage === 'no score' ? [{ text: STEPS.score }] : [];
  if (judgeCalls?.spent)
    steps.push({
      text: `The judge has had ${whole(judgeCalls.today)} of today's ${counted(judgeCalls.limit, 'call')}, and any others are kept for waiting agents. To judge more runs, raise --judge-calls-per-day.`,
    });
  if (basis === 'judge' || (basis === 'audited' && outlook?.audit.tasks))
    steps.push({ text: outlook?.audit.tasks ? auditStep(outlook) : STEPS.audit, action: 'audit' });
  else if (labelling) steps.push({ text: labelling, action });
  if (stage === 'obeyed' && gates.recovery.awaitsControls) steps.push({ text: STEPS.controls });
  if (stage !== 'no score' && outlook?.certificate.tasks === 0 && !outlook.byCost)
    steps.push({ text: STEPS.cost, action: 'settings' });
  if (stage === 'advised' && recovery + handOver > 0) steps.push({ text: STEPS.obey });
  return steps.length > 0 ? steps : [{ text: STEPS.upkeep, action }];
}
