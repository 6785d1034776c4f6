import { html } from './markup.ts';

export const STYLE = html`<style>
:root { color-scheme: light dark; --page: #fff; --box: #f4f6f8; --line: #d5dbe1; --ink: #1c2530; --quiet: #5b6875;
  --good: #17753f; --bad: #c0261d; --free: #3b78c4; --full: #d18a00 }
@media (prefers-color-scheme: dark) {
  :root { --page: #14181d; --box: #1d232a; --line: #39434e; --ink: #e4e9ee; --quiet: #9aa7b4; --good: #5cc98a; --bad: #ff8178 }
}
* { box-sizing: border-box }
body { max-width: 80rem; margin: 0 auto; padding: 1.5rem; font: 14px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--page) }
h1, h3, h4, h5, p, ul { margin: 0 }
h1 { font-size: 1.5rem }
h2 { margin: 1.5rem 0 .5rem; font-size: 1.15rem }
h3, h4, h5 { font-size: 1em; overflow-wrap: anywhere }
h4 { margin-bottom: .25rem; color: var(--quiet) }
.verdict { font-size: 1.1rem; font-weight: 600 }
.good { color: var(--good) }
.bad, .violations td:first-child { color: var(--bad) }
.quiet { color: var(--quiet); font-weight: 400 }
.class { margin-bottom: .75rem; padding: .75rem; border-radius: 8px; background: var(--box) }
.purposes, .cards { display: flex; flex-wrap: wrap; align-items: flex-start; gap: .5rem }
.purposes { margin-top: .25rem; gap: .5rem 1.5rem }
.card { width: 14rem; padding: .5rem .65rem; border: 1px solid var(--line); border-radius: 6px; background: var(--page);
  content-visibility: auto; contain-intrinsic-height: auto 9rem; overflow-wrap: anywhere }
.violates { border-color: var(--bad) }
.limit { display: flex; flex-wrap: wrap; justify-content: space-between; margin: .25rem 0; font-size: .9em }
.bar { width: 100%; height: 6px; border-radius: 3px; background: var(--line); overflow: hidden }
.bar div { height: 100% }
.free { background: var(--free) }
.full { background: var(--full) }
.over { background: var(--bad) }
summary { cursor: pointer }
ul { padding-left: 1rem; font-size: .9em }
.scroll { overflow-x: auto }
table { width: 100%; border-collapse: collapse }
th, td { padding: .35rem .75rem .35rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top }
th { color: var(--quiet); font-size: .8em }
td:first-child { font-weight: 600; white-space: nowrap }
td:last-child { min-width: 12rem; overflow-wrap: anywhere }
</style>`;
