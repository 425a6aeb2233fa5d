import { describe, expect, test } from 'vitest';
import { renderReport, renderThresholds } from '../../src/cli/terminal/report.js';
import type { Gate } from '../../src/contract/policy.js';
import { defaultPolicy } from '../../src/decision/policy.js';
import { thresholdsOf } from '../../src/decision/thresholds.js';
import { analysisOf } from '../report/analysis.js';
import { FLAT_SCORES, reportOn, shopRuns, variedRuns } from '../report/fixtures.js';

describe('the terminal report', () => {
  test('fits a screen, and says how to see the rest', () => {
    for (const runs of [FLAT_SCORES, variedRuns(200), shopRuns(600)]) {
      const lines = renderReport(analysisOf(runs).report).split('\n');
      expect(lines.length).toBeLessThanOrEqual(32);
      expect(lines.at(-1)).toContain('--full');
    }
  });

  test('has every part for varied runs, within 80 columns', () => {
    const lines = renderReport(reportOn(variedRuns(200)), true).split('\n');
    const parts = [
      'What recovery did',
      'Findings in runs',
      'Tools',
      'Intents',
      'Waste',
      'Attempts',
      'Over time',
      'Which runs have labels',
      'Reliability of reported',
    ];
    expect(lines).toEqual(expect.arrayContaining(parts));
    expect(lines.filter((line) => line.length > 80 || /NaN|undefined|null/.test(line))).toEqual([]);
  });

  test('is short when there is nothing to show', () => {
    expect(renderReport(reportOn([])).split('\n')).toHaveLength(1);
  });

  test("shows the control characters in users' names instead of obeying them", () => {
    const text = renderReport(reportOn(variedRuns(60, '\u001b[2J\r\u202e')), true);
    expect(text).toContain('\\u001b[2J\\u000d\\u202e');
    expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  });
});

describe('the terminal thresholds', () => {
  function withRecovery(gate: Gate): string {
    const policy = defaultPolicy('finder');
    policy.gates.recovery.reported = gate;
    return renderThresholds(thresholdsOf(policy, 'reported')).replace(/\s+/g, ' ');
  }
  const certified = { threshold: 0.562 - 1e-6, maxRate: 0.025, guaranteeLevel: 0.95, runs: 49, caught: 1 };

  test('state the rule and its promise', () => {
    expect(withRecovery({ status: 'certified', ...certified })).toContain(
      'Recover when reported is below 0.561 [certified] With 95% confidence it fires on at most 2.5% of correct runs, from 49 runs. It catches 100% of wrong runs.',
    );
  });

  test('say which rate is bounded', () => {
    expect(withRecovery({ status: 'certified', bounds: 'maxAcceptedError', ...certified })).toContain(
      'at most 2.5% of accepted answers are wrong',
    );
  });

  test.each(['inherited', 'withdrawn'] as const)('promise nothing for a gate that is %s', (status) => {
    expect(withRecovery({ status, ...certified })).not.toContain('confidence');
  });

  test('say why a certified gate never fires', () => {
    expect(withRecovery({ status: 'certified', ...certified, threshold: 0 })).toContain(
      'Never recover [off] Too many correct runs score 0',
    );
  });

  test('say what a default still needs', () => {
    expect(withRecovery({ status: 'default', needed: 29 })).toContain(
      'It takes a correct run of 29 more tasks to certify.',
    );
  });
});
