// One HTML file with no script and no outside request. The `html` tag escapes every value that is not itself markup.
import { html, raw } from "hono/html";
import { uniqueBy } from "../../lists.ts";
import type { Difference, Result, Row } from "../result.ts";
import { SHIPPED } from "../types.ts";
import {
  armOf,
  COST_COLUMNS,
  casesOf,
  costCells,
  figure,
  headline,
  intervalOf,
  meanOf,
  suiteLabel,
} from "./figures.ts";
import { STYLE } from "./page-style.ts";

const WORST_CASES = 3;

export function resultPage(result: Result): string {
  const suites = uniqueBy(result.scores, ({ suite, data }) => `${suite} ${data}`);
  return String(html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Conductor evaluation</title>
<style>${raw(STYLE)}</style>
</head>
<body><main>
<h1>Conductor evaluation</h1>
<p>${headline(result)}</p>
<p>Bars are means, and lines are 95% intervals. A preference of 50% is a draw.</p>
${suites.map((first) => suiteSection(result, first))}
</main></body>
</html>`);
}

function suiteSection(result: Result, first: Row) {
  const own = <Item extends { suite: string; data: string }>(items: Item[]): Item[] =>
    items.filter(({ suite, data }) => suite === first.suite && data === first.data);
  const [rows, differences, costs] = [own(result.scores), own(result.differences), own(result.costs)];
  const worst = rows.flatMap(worstCases);
  return html`<h2>${suiteLabel(first, result.scores)}</h2>
${chartTable(
  "Mean",
  "Cases",
  byName(rows).map((group) => group.map((row) => scoreRow(row, group))),
)}
${
  differences.length > 0 &&
  html`<h3>Baselines, case by case</h3>
${chartTable(
  "Change",
  "Verdict",
  byName(differences).map((group) => group.map((it) => differenceRow(it, group))),
)}`
}
${costs.length > 0 && costTable(costs)}
${worst.length > 0 && html`<h3>Worst cases</h3>${worst}`}`;
}

function byName<Item extends { name: string }>(items: Item[]): Item[][] {
  return uniqueBy(items, ({ name }) => name).map(({ name }) => items.filter((item) => item.name === name));
}

function chartTable(value: string, last: string, groups: unknown[][]) {
  return html`<div class="scroll"><table>
<thead><tr><th>Score</th><th class="arm">Arm</th><td class="chart"></td><th class="number">${value}</th><th class="interval">95% interval</th><th>${last}</th></tr></thead>
${groups.map((rows) => html`<tbody>${rows}</tbody>`)}
</table></div>`;
}

function scoreRow(row: Row, group: Row[]) {
  const name = html`<th>${row === group[0] && row.name}</th>`;
  if (row.skipped) return html`<tr class="soft">${name}<td colspan="5">Skipped: ${row.skipped}</td></tr>`;
  const ends = group.map(({ estimate }) => estimate?.interval?.[1] ?? estimate?.mean ?? 0);
  const at = (value = 0): string => `${(100 * value) / Math.max(row.unit === "share" ? 1 : 1e-9, ...ends)}%`;
  const interval = row.estimate?.interval;
  return html`<tr>${name}<td>${armOf(row)}</td>
<td><svg aria-hidden="true"><rect class="track" width="100%" height="16" rx="2"/>
<rect class="bar ${row.arm === SHIPPED && "shipped"}" width="${at(row.estimate?.mean)}" height="16" rx="2"/>
${interval && html`<line x1="${at(interval[0])}" x2="${at(interval[1])}" y1="8" y2="8"/>`}</svg></td>
<td class="number">${meanOf(row)}</td><td class="soft">${intervalOf(row.estimate, row.unit)}</td><td class="soft">${casesOf(row)}</td></tr>`;
}

function differenceRow(difference: Difference, group: Difference[]) {
  const { name, arm, against, mean, interval, unit, verdict } = difference;
  const reach = Math.max(1e-9, ...group.flatMap((other) => other.interval ?? other.mean).map(Math.abs));
  const at = (value: number): string => `${50 + (48 * value) / reach}%`;
  return html`<tr><th>${difference === group[0] && name}</th><td>${arm} <span class="soft">−&nbsp;${against}</span></td>
<td class="${verdict}"><svg aria-hidden="true"><line class="zero" x1="50%" x2="50%" y1="-4" y2="20"/>
${interval && html`<line x1="${at(interval[0])}" x2="${at(interval[1])}" y1="8" y2="8"/>`}<circle cx="${at(mean)}" cy="8" r="4"/></svg></td>
<td class="number">${figure(mean, unit, true)}</td><td class="soft">${intervalOf(difference, unit, true)}</td>
<td class="${verdict === "unclear" ? "soft" : verdict}">${verdict}</td></tr>`;
}

function costTable(costs: Result["costs"]) {
  return html`<h3>For one case</h3><div class="scroll"><table>
<thead><tr><th>Arm</th>${COST_COLUMNS.map((name) => html`<th>${name}</th>`)}</tr></thead>
<tbody>${costs.map((cost) => html`<tr><th>${cost.arm}</th>${costCells(cost).map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
</table></div>`;
}

function worstCases({ name, arm, samples, unit, better }: Row) {
  const shortfall = (value: number | null): number => (better === "lower" ? (value ?? 0) : 1 - (value ?? 0));
  const worst = samples
    .filter(({ note, value, weight }) => note && weight !== 0 && shortfall(value) > 0)
    .sort((a, b) => shortfall(b.value) - shortfall(a.value))
    .slice(0, WORST_CASES);
  if (worst.length === 0) return [];
  const shown = (value: number | null): string => (value === null ? "unscored" : figure(value, unit));
  return html`<details><summary>${name} <span class="soft">${arm}</span></summary>
${worst.map(({ id, value, note }) => html`<blockquote><b>${id}: ${shown(value)}</b>\n${note}</blockquote>`)}</details>`;
}
