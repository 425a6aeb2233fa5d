import type { Child } from 'hono/jsx';
import type { JSX } from 'hono/jsx/jsx-runtime';
import { shortened } from '../report/present/format.js';
import { Tabs } from './parts.js';
import { agentPath, type Filters, queuePath, runsPath, sharedFilters, withQuery } from './paths.js';
import { STYLESHEET } from './style.js';

/** What every page of the service knows of its reader. */
export type Viewer = { signedIn?: boolean; name?: string; mayLabel?: boolean };

/** The agent whose pages the header links to, and which of them this is. */
export type Place = { agent: string; tab: 'Report' | 'Runs' | 'Label'; filters?: Filters };

type Frame = {
  title: string;
  viewer?: Viewer;
  place?: Place | undefined;
  /** A page saved as a file has no service to link to. */
  standalone?: boolean;
  /** A button led here, so the second half of a double click may be on its way. */
  afterClick?: boolean;
};

/** A whole HTML document. It loads nothing and runs no script. */
export function page(frame: Frame, content: Child): string {
  const document = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${frame.title} · Calibrant`}</title>
        <style dangerouslySetInnerHTML={{ __html: STYLESHEET }} />
      </head>
      <body>
        <a class="skip" href="#main">
          Skip to the content
        </a>
        <Header {...frame} />
        <main id="main" class={frame.afterClick ? 'settling' : undefined}>
          {content}
        </main>
      </body>
    </html>
  );
  return `<!doctype html>${document}`;
}

function Header({ place, viewer = {}, standalone }: Frame): JSX.Element {
  return (
    <header class="bar">
      <div>
        <a class="brand" href={standalone ? '#main' : '/'}>
          <svg width="20" height="20" viewBox="0 0 20 20" aria-hidden="true">
            <path d="M2 18 18 2" stroke="currentColor" stroke-width="1.5" />
            <circle cx="4.5" cy="15.5" r="3" fill="var(--reported)" />
            <circle cx="10" cy="10" r="3" fill="var(--evidence)" />
            <circle cx="15.5" cy="4.5" r="3" fill="var(--probability)" />
          </svg>
          Calibrant
        </a>
        {place && (
          <Tabs
            label="This agent"
            current={place.tab}
            links={{
              Report: withQuery(agentPath(place.agent), sharedFilters(place.filters ?? {})),
              Runs: withQuery(runsPath(place.agent), sharedFilters(place.filters ?? {})),
              ...(viewer.mayLabel && { Label: queuePath(place.agent) }),
            }}
          />
        )}
        {viewer.signedIn && (
          <form class="row" method="post" action="/sign-out">
            {viewer.name && <span class="note">Signed in as {shortened(viewer.name, 40)}</span>}
            <button type="submit">Sign out</button>
          </form>
        )}
      </div>
    </header>
  );
}
