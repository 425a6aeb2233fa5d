/** The one stylesheet. The content security policy allows it by its hash, and no other. */
export const STYLESHEET = `
:root {
  color-scheme: light dark;
  --page: #f5f5f2; --card: #fff; --ink: #1b1f27; --soft: #5a6170; --line: #e1e2e0; --wash: #f0f1ee;
  --link: #2b4fc4; --good: #17703f; --warn: #8a5700; --bad: #b52a25;
  --reported: #b4530a; --evidence: #0b7a75; --probability: #5646d2; --judge: #b0246b;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #111318; --card: #1a1d24; --ink: #e9ebef; --soft: #a0a7b5; --line: #2e333e; --wash: #232730;
    --link: #93acff; --good: #62d092; --warn: #f0bd5a; --bad: #ff8f87;
    --reported: #f5a25d; --evidence: #4fd1c5; --probability: #ab9fff; --judge: #f48fc0;
  }
}

* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif; }
h1, h2, h3, p, ol, dl, dd, figure, pre { margin: 0; }
h1 { font-size: 1.75rem; line-height: 1.2; letter-spacing: -.02em; }
h2 { font-size: 1.15rem; letter-spacing: -.01em; }
h3 { font-size: 1rem; }
a { color: var(--link); text-underline-offset: .15em; }
.items a { white-space: nowrap; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
code, pre { font: .85em/1.55 var(--mono); }
pre { padding: .75rem 1rem; border-radius: 8px; background: var(--wash); white-space: pre-wrap; }
summary { cursor: pointer; color: var(--soft); font-size: .85rem; }
details[open] > summary { margin-bottom: .6rem; }
.soft { color: var(--soft); }
.note { color: var(--soft); font-size: .85rem; }
.lede { margin-top: .2rem; color: var(--soft); max-width: 50rem; }
.verbatim { white-space: pre-wrap; }
.skip { position: absolute; left: -100vw; }
.skip:focus { left: 1rem; top: .5rem; padding: .4rem .8rem; background: var(--card); }
.good { --tone: var(--good); } .warn { --tone: var(--warn); } .bad { --tone: var(--bad); } .plain { --tone: var(--soft); }

.bar { background: var(--card); border-bottom: 1px solid var(--line); }
.bar > div, main { max-width: 74rem; margin: 0 auto; padding: 0 1.25rem; }
.bar > div { display: flex; flex-wrap: wrap; align-items: center; gap: 0 1.5rem; min-height: 3.1rem; }
.bar form { margin-left: auto; }
.brand { display: flex; align-items: center; gap: .5rem; color: inherit; font-weight: 700; text-decoration: none; }
.tabs { display: flex; flex-wrap: wrap; gap: 0 1.1rem; }
.tabs a { padding: .75rem 0 .65rem; border-bottom: 2px solid transparent; color: var(--soft); text-decoration: none; }
.tabs a:hover { color: var(--ink); }
.tabs a[aria-current] { border-color: var(--ink); color: var(--ink); font-weight: 600; }
main { padding-block: 1.5rem 4rem; }
main, .stack, .card, section { display: grid; grid-template-columns: minmax(0, 1fr); align-content: start; gap: 1rem; }
.overview > .card { gap: .5rem; }
.part > h2 { margin-top: 1rem; font-size: 1.35rem; }
.card, .stack { gap: .7rem; }
.card { padding: 1.15rem 1.25rem; border: 1px solid var(--line); border-radius: 12px; background: var(--card); }
.narrow { width: 100%; max-width: 28rem; margin: 3rem auto; }
.row { display: flex; flex-wrap: wrap; align-items: center; gap: .4rem .75rem; }
.spread { justify-content: space-between; }
.halves { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fit, minmax(min(100%, 27rem), 1fr)); }

.question { color: var(--soft); font-size: .78rem; font-weight: 700; letter-spacing: .06em; text-transform: uppercase; }
.headline { font-size: 1.45rem; font-weight: 650; line-height: 1.25; letter-spacing: -.015em; }
.stats { display: flex; flex-wrap: wrap; gap: .5rem 1.75rem; }
.stats dt { color: var(--soft); font-size: .85rem; white-space: nowrap; }
.stats dd { font-size: 1.7rem; font-weight: 650; line-height: 1.2; white-space: nowrap; }
.badge { padding: .08rem .55rem; border-radius: 1rem; color: var(--tone); font-size: .78rem; font-weight: 600;
  background: color-mix(in srgb, var(--tone) 11%, transparent); white-space: nowrap; }
.headline .badge { vertical-align: middle; letter-spacing: 0; }
.list { padding: 0; list-style: none; }
.list:empty, .captioned:empty, nav:empty { display: none; }
.list > li { position: relative; padding: .55rem 0; }
.list > li + li { border-top: 1px solid var(--line); }
.items > li { padding-left: 2.3rem; font-size: .92rem; }
.items > li::before { counter-increment: item; content: counter(item); position: absolute; left: 0; width: 1.5rem; border-radius: 50%;
  background: var(--wash); font-size: .8rem; font-weight: 700; line-height: 1.5rem; text-align: center; }
.empty { place-content: center; min-height: 7rem; border-style: dashed; background: none; text-align: center; }

.run, .run > * { display: grid; grid-template-columns: minmax(0, 1fr); align-content: start; align-items: start; gap: 1rem; }
.run .chart > svg { font-size: 14px; }
.run .headline { font-size: 1.2rem; }
.run h2:not(:first-child) { margin-top: .4rem; }
.run pre { max-height: 20rem; padding: .4rem .7rem; overflow: auto; }
.calls > li { display: grid; gap: .8rem; grid-template-columns: 4.2rem minmax(0, 1fr); align-items: baseline; padding-block: .9rem; }
.turn .question { white-space: nowrap; }
.turn.user .question { color: var(--link); }
.turn.user > p { font-weight: 500; }
.turn.system > p { color: var(--soft); }
.cut { display: block; margin: .5rem 0; padding: .15rem 0; border-block: 1px dashed var(--warn); color: var(--warn); font-size: .85rem; }
.calls .stack, .captioned { display: grid; gap: .35rem; }
.calls .meter { margin-right: .3rem; }
.captioned > div { display: grid; grid-template-columns: 4.4rem minmax(0, 1fr); align-items: baseline; }
.captioned dt { color: var(--soft); font-size: .85rem; }
.attempts a { font-size: .85rem; }
.attempts a[title] { padding: .25rem .35rem .25rem .7rem; border: 1px solid var(--line); border-radius: 1rem; background: var(--card); text-decoration: none; }
.attempts a[aria-current] { border-color: var(--ink); color: var(--ink); font-weight: 600; }
.notice { padding-block: .6rem; border-left: 5px solid var(--tone); }
.search { display: flex; gap: .5rem; max-width: 36rem; }

/* A double click lasts half a second at most. Its second half must not label a run that nobody has read. */
.settling { animation: settling .7s; }
@keyframes settling { from, to { pointer-events: none; } }

.chart > svg { display: block; width: 100%; max-width: 34rem; height: auto; margin: 0 auto; color: var(--soft); overflow: visible; font-size: 11px; }
.legend { display: flex; justify-content: center; flex-wrap: wrap; gap: .1rem 1rem; color: var(--soft); font-size: .8rem; }
.legend svg { margin-right: .35rem; stroke-width: 2; vertical-align: middle; }
.meter { display: inline-block; width: 3.5rem; height: .4rem; margin-left: .5rem; border-radius: 1rem; vertical-align: middle;
  background: linear-gradient(to right, var(--evidence) var(--share), var(--line) 0); }

/* The shadow shows only while there is more to the right: the cover over it scrolls with the table. */
.scroll { overflow: auto; background: linear-gradient(to left, var(--card) 50%, transparent) right / 2.5rem 100% no-repeat local,
  linear-gradient(to left, var(--line), transparent) right / 1rem 100% no-repeat; }
.tall .scroll { max-height: 26rem; }
table { width: 100%; border-collapse: collapse; font-size: .88rem; font-variant-numeric: tabular-nums; }
th, td { padding: .42rem .55rem; border-top: 1px solid var(--line); text-align: right; vertical-align: baseline; }
td { white-space: nowrap; }
thead th { border-top: 0; overflow-wrap: normal; vertical-align: bottom; color: var(--soft); font-size: .78rem; font-weight: 600; }
tbody th { min-width: 7.5rem; font-weight: 500; }
tbody th p { font-weight: 400; }
tr > :first-child { padding-left: 0; text-align: left; }
tr > :last-child { padding-right: 0; }

label { display: grid; grid-template-columns: minmax(0, 1fr); gap: .15rem; color: var(--soft); font-size: .85rem; }
label.row { display: flex; }
input, select, button, .button { padding: .42rem .7rem; border: 1px solid var(--soft); border-radius: 8px;
  background: var(--card); color: var(--ink); font: inherit; font-size: .92rem; }
[aria-invalid] { border: 2px solid var(--bad); }
input:not([type=checkbox]), select { width: 100%; min-width: 0; height: 2.3rem; }
button, .button { padding-inline: .95rem; font-weight: 600; text-decoration: none; white-space: nowrap; cursor: pointer; }
.wraps { max-width: 100%; white-space: normal; }
.unseen.unseen { position: absolute; width: 1px; height: 1px; padding: 0; border: 0; opacity: 0; pointer-events: none; }
:checked + button { outline: 3px solid var(--link); outline-offset: 1px; }
button:hover, .button:hover { background: var(--wash); }
.primary, .primary:hover { border-color: var(--ink); background: var(--ink); color: var(--card); }
.primary:hover { background: var(--soft); }
.filters { display: grid; grid-template-columns: repeat(auto-fill, minmax(9.8rem, 1fr)); align-items: end; gap: .75rem; }

@media (min-width: 60rem) {
  .run { grid-template-columns: minmax(0, 1fr) 25rem; }
  .charted { grid-template-columns: 1fr 1fr; column-gap: 2.5rem; }
  .charted > :is(h3, p) { grid-column: 1 / -1; }
  .following { position: sticky; top: 1rem; }
  .on-phones { display: none; }
}
.settings { grid-template-columns: repeat(auto-fill, minmax(min(100%, 12rem), 1fr)); }

@media (max-width: 40rem) {
  .bar > div, main { padding-inline: .75rem; }
  .card { padding: 1rem; }
  th, td { padding-inline: .35rem; }
  .headline { font-size: 1.25rem; }
  .chart > svg { font-size: 14px; }
  .captioned > div, .calls > li { grid-template-columns: minmax(0, 1fr); gap: .2rem; }
  .on-keyboards { display: none; }
}
@media print { .bar, form { display: none; } .card { break-inside: avoid; } }
`;
