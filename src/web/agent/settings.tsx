import type { JSX } from 'hono/jsx/jsx-runtime';
import { COST_SETTINGS } from '../../contract/defaults.js';
import type { Settings } from '../../contract/settings.js';
import { page, type Viewer } from '../layout.js';
import { Hidden, Notes } from '../parts.js';
import { type Filters, settingsPath, withQuery } from '../paths.js';

/** The numbers that the form sets, each with its label and what an empty field means. */
export const NUMBER_SETTINGS = {
  wrongAnswerCost: ['A wrong answer costs', 'not by cost'],
  handOverCost: ['Handing over costs', 'to no one'],
  recoveryCost: ['A recovery costs', 'measured'],
  recoveryYield: ['Share that recovery mends', 'measured'],
  maxNeedlessRecovery: ['Most needless recovery', 'the default'],
  maxAcceptedError: ['Most accepted error', 'no limit'],
  maxFalseStop: ['Most false stops', 'the default'],
  guaranteeLevel: ['Confidence in the bounds', 'the default'],
} satisfies Partial<Record<keyof Settings, [string, string]>>;

/** Each of the form's fields as a browser sends it. */
export type FormTexts = Record<string, string>;

export function formTextsOf(settings: Settings): FormTexts {
  const names = Object.keys(NUMBER_SETTINGS) as (keyof typeof NUMBER_SETTINGS)[];
  return {
    ...Object.fromEntries(names.map((name) => [name, `${settings[name] ?? ''}`])),
    gatesByIntent: settings.gatesByIntent ? 'true' : '',
  };
}

type Props = {
  agent: string;
  /** The settings as they stood when the form was first shown. Only those that differ from these are saved. */
  shown: FormTexts;
  typed?: FormTexts;
  /** The field that was refused. */
  faulty?: string | undefined;
  idle?: string[];
  /** Those of the report to come back to. */
  filters: Filters;
};

export function SettingsForm({
  agent,
  shown,
  typed = shown,
  faulty,
  idle = [],
  filters,
}: Props): JSX.Element {
  return (
    <form class="card" method="post" action={withQuery(settingsPath(agent), filters)}>
      <h3>Costs and bounds</h3>
      <Hidden fields={{ shown: `${new URLSearchParams(shown)}` }} />
      <p class="note">
        Costs are in the unit of a call's cost, and the others are shares, such as 0.05. Once a wrong answer
        has a cost, the gates are chosen by cost. A needless recovery holds back a correct run, an accepted
        error lets a wrong one through, and a false stop ends one that would have been right.
      </p>
      <div class="filters settings">
        {Object.entries(NUMBER_SETTINGS).map(([name, [label, empty]]) => (
          <label for={name}>
            {label}
            <input
              id={name}
              name={name}
              inputmode="decimal"
              value={typed[name]}
              placeholder={empty}
              aria-invalid={name === faulty ? 'true' : undefined}
              autofocus={name === faulty}
            />
          </label>
        ))}
      </div>
      <Notes notes={idle} />
      <div class="row spread">
        <label class="row" for="gatesByIntent">
          <input
            id="gatesByIntent"
            name="gatesByIntent"
            type="checkbox"
            value="true"
            checked={typed.gatesByIntent === 'true'}
          />
          Give each intent its own gates
        </label>
        <button type="submit" class="primary">
          Save and refit
        </button>
      </div>
    </form>
  );
}

/** What would make a change of the settings do nothing. */
export function idleSettings(settings: Settings): string[] {
  const costs = COST_SETTINGS.filter((name) => settings[name] !== null && settings.wrongAnswerCost === null);
  return [
    settings.pinnedPolicy !== null &&
      `Policy ${settings.pinnedPolicy} is pinned, so the gates will not change until pinnedPolicy is reset.`,
    costs.length > 0 &&
      withLabels(`Until wrongAnswerCost is filled in, the gates ignore ${costs.join(' and ')}.`),
  ].filter((note) => note !== false);
}

/** The form's own words for the settings that a message names. */
function withLabels(message: string): string {
  const labels = new Map(Object.entries(NUMBER_SETTINGS));
  return message.replace(/\w+/g, (word) => (labels.has(word) ? `“${labels.get(word)?.[0]}”` : word));
}

export function refusedSettingsPage({
  reason,
  signedIn,
  ...form
}: Props & Viewer & { reason: string }): string {
  return page(
    { title: 'Not saved', place: { agent: form.agent, tab: 'Report' }, signedIn },
    <>
      <h1>The settings were not saved</h1>
      <p role="alert">{withLabels(reason).replace(/(give|set .* to) null/, 'leave it empty')}</p>
      <SettingsForm {...form} faulty={/^\w+/.exec(reason)?.[0]} />
    </>,
  );
}
