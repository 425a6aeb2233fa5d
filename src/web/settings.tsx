import type { JSX } from 'hono/jsx/jsx-runtime';
import { COST_SETTINGS } from '../contract/defaults.js';
import type { Settings } from '../contract/settings.js';
import { thatApply } from '../report/present/format.js';
import { page, type Viewer } from './layout.js';
import { Hidden } from './parts.js';
import { agentPath, type Filters, withQuery } from './paths.js';

/** The settings that are typed in, each with its label and what an empty field means. */
export const TYPED_SETTINGS = {
  wrongAnswerCost: ['A wrong answer costs', 'not by cost'],
  handOverCost: ['Handing over costs', 'to no one'],
  recoveryCost: ['A recovery costs', 'measured'],
  costUnit: ['Costs are in', 'calls'],
  recoveryYield: ['Share that recovery mends', 'measured'],
  maxNeedlessRecovery: ['Most needless recovery', 'the default'],
  maxAcceptedError: ['Most accepted error', 'no limit'],
  maxFalseStop: ['Most false stops', 'the default'],
  guaranteeLevel: ['Confidence in the bounds', 'the default'],
} satisfies Partial<Record<keyof Settings, [string, string]>>;

/** Each of the form's fields as a browser sends it. */
type FormTexts = Record<string, string>;

export function formTextsOf(settings: Settings): FormTexts {
  const names = Object.keys(TYPED_SETTINGS) as (keyof typeof TYPED_SETTINGS)[];
  const typed = Object.fromEntries(names.map((name) => [name, `${settings[name] ?? ''}`]));
  return { ...typed, gatesByIntent: settings.gatesByIntent ? 'true' : '' };
}

/** `shown` are the settings as they stood when the form was first shown. Only those that differ are saved. */
type Props = { agent: string; filters: Filters; shown: FormTexts; typed?: FormTexts; faulty?: string };

export function SettingsForm({ agent, filters, shown, typed = shown, faulty }: Props): JSX.Element {
  return (
    <form
      id="settings"
      class="card"
      method="post"
      action={withQuery(`${agentPath(agent)}/settings`, filters)}
    >
      <h2>Settings</h2>
      <Hidden fields={{ shown: `${new URLSearchParams(shown)}` }} />
      <p class="note">
        Costs are in the unit of a call's cost, and the others are shares, such as 0.05. Once a wrong answer
        has a cost, the gates are chosen by cost. A needless recovery holds back a correct run, an accepted
        error lets a wrong one through, and a false stop ends one that would have been right.
      </p>
      <div class="filters settings">
        {Object.entries(TYPED_SETTINGS).map(([name, [label, empty]]) => (
          <label>
            {label}
            <input
              name={name}
              value={typed[name]}
              placeholder={empty}
              aria-invalid={name === faulty ? 'true' : undefined}
              autofocus={name === faulty}
            />
          </label>
        ))}
      </div>
      <div class="row spread">
        <label class="row">
          <input name="gatesByIntent" type="checkbox" value="true" checked={typed.gatesByIntent === 'true'} />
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
  return thatApply(
    settings.pinnedPolicy !== null &&
      `Policy ${settings.pinnedPolicy} is pinned, so the gates will not change until pinnedPolicy is reset.`,
    costs.length > 0 &&
      withLabels(`Until wrongAnswerCost is filled in, the gates ignore ${costs.join(' and ')}.`),
  );
}

/** The form's own words for the settings that a message names. */
function withLabels(message: string): string {
  const labels = new Map(Object.entries(TYPED_SETTINGS));
  return message.replace(/\w+/g, (word) => (labels.has(word) ? `“${labels.get(word)?.[0]}”` : word));
}

export function refusedSettingsPage(form: Props, reason: string, viewer: Viewer): string {
  return page(
    { title: 'Not saved', place: { agent: form.agent, tab: 'Report' }, viewer },
    <>
      <h1>The settings were not saved</h1>
      <p role="alert">{withLabels(reason).replace(/(give|set .* to) null/, 'leave it empty')}</p>
      <SettingsForm {...form} faulty={/^\w+/.exec(reason)?.[0]} />
    </>,
  );
}
