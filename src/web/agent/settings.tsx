import type { JSX } from 'hono/jsx/jsx-runtime';
import type { Settings } from '../../contract/settings.js';
import { page, type Viewer } from '../layout.js';
import { Hidden } from '../parts.js';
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
  /** Those of the report to come back to. */
  filters: Filters;
};

export function SettingsForm({ agent, shown, typed = shown, filters }: Props): JSX.Element {
  return (
    <form class="card" method="post" action={withQuery(settingsPath(agent), filters)}>
      <h3>Costs and bounds</h3>
      <Hidden fields={{ shown: `${new URLSearchParams(shown)}` }} />
      <p class="note">
        Costs are in the unit of a call's cost, and the others are shares, such as 0.05. Once a wrong answer
        has a cost, the gates are chosen by cost, within the limits on accepted error and false stops.
      </p>
      <div class="filters settings">
        {Object.entries(NUMBER_SETTINGS).map(([name, [label, empty]]) => (
          <label for={name}>
            {label}
            <input id={name} name={name} inputmode="decimal" value={typed[name]} placeholder={empty} />
          </label>
        ))}
      </div>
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

export function refusedSettingsPage({
  reason,
  signedIn,
  ...form
}: Props & Viewer & { reason: string }): string {
  return page(
    { title: 'Not saved', place: { agent: form.agent, tab: 'Report' }, signedIn },
    <>
      <h1>The settings were not saved</h1>
      <p role="alert">{reason}</p>
      <SettingsForm {...form} />
    </>,
  );
}
