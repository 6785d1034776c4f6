import { keyOf } from '../../api/meta.ts';
import { counted } from '../../landscape/phrases.ts';
import { sortedBy } from '../inventory.ts';
import type { ClusterPicture, Report } from '../report.ts';
import { html, type Markup } from './markup.ts';
import { STYLE } from './style.ts';
import { type Section, sectionsOf, summaryOf } from './tables.ts';

const SUBJECTS = { live: 'The live landscape', files: 'Files', changes: 'Files applied to the live landscape' };

/** One page with no script, whose own policy forbids it to load anything. */
export function reportPage(report: Report): string {
  const violators = new Set(
    report.findings.filter(({ action }) => action).map(({ object }) => `${object.kind} ${keyOf(object)}`),
  );
  const classes = grouped(report.clusters, (cluster) => cluster.class ?? '(none)');
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Berth audit</title>
${STYLE}
</head>
<body>
<header>
<h1>Berth audit</h1>
<p class="verdict ${report.summary.violations > 0 ? 'bad' : 'good'}">${summaryOf(report)}</p>
<p class="quiet">${SUBJECTS[report.mode]}, at ${report.time}</p>
</header>
<main>
${classes.length > 0 && html`<h2>Landscape</h2>`}
${classes.map(([name, clusters]) => classBox(name, clusters, violators))}
${sectionsOf(report).map(sectionTable)}
</main>
</body>
</html>
`.text;
}

function classBox(name: string, clusters: ClusterPicture[], violators: ReadonlySet<string>): Markup {
  const purposes = grouped(clusters, (cluster) => cluster.purposes.toSorted().join(' + ') || 'no purpose');
  return html`<section class="class"><h3>Class ${name} <span class="quiet">${counted(clusters.length, 'cluster')}</span></h3>
<div class="purposes">${purposes.map(
    ([purpose, members]) =>
      html`<div><h4>${purpose}</h4><div class="cards">${members.map((member) => card(member, violators))}</div></div>`,
  )}</div></section>
`;
}

function card({ cluster, tenancy, phase, limits, requests }: ClusterPicture, violators: ReadonlySet<string>): Markup {
  const breaks = (key: string): boolean => violators.has(`ClusterRequest ${key}`);
  const violates = violators.has(`Cluster ${cluster}`) || requests.some(breaks);
  const items = requests.map((key) => html`<li${breaks(key) && html` class="bad"`}>${key}</li>`);
  return html`<article class="card${violates && ' violates'}"><h5>${cluster}</h5>
<p class="quiet">${tenancy}${phase && ` · ${phase}`}${violates && html` · <b class="bad">violation</b>`}</p>
${limits.map(bar)}${
  requests.length > 0
    ? html`<details${requests.length <= 4 && ' open'}><summary>${counted(requests.length, 'request')}</summary><ul>${items}</ul></details>`
    : html`<p class="quiet">No requests</p>`
}</article>
`;
}

function bar({ name, used, limit, share }: ClusterPicture['limits'][number]): Markup {
  const level = share > 1 ? 'over' : share >= 0.9 ? 'full' : 'free';
  const width = Math.round(Math.min(share, 1) * 100);
  return html`<div class="limit"><span>${name}</span><span>${used} / ${limit}</span><div class="bar"><div class="${level}" style="width:${width}%"></div></div></div>`;
}

function sectionTable({ title, header, rows }: Section): Markup {
  return html`<h2>${title} <span class="quiet">${rows.length}</span></h2>
<div class="scroll"><table class="${title === 'Violations' && 'violations'}">
<thead><tr>${header.map((name) => html`<th>${name}</th>`)}</tr></thead>
<tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>\n`)}</tbody></table></div>
`;
}

function grouped<T>(items: T[], nameOf: (item: T) => string): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const members = groups.get(nameOf(item)) ?? [];
    members.push(item);
    groups.set(nameOf(item), members);
  }
  return sortedBy([...groups], ([name]) => name);
}
