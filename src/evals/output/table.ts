import { paragraphs } from "../../text.ts";
import type { Comparison, Difference, Result } from "../result.ts";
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

export function resultTable(result: Result): string {
  const { scores, differences, costs } = result;
  const rows = scores.map((row) => [
    suiteLabel(row, scores),
    row.name,
    row.skipped ? "" : armOf(row),
    meanOf(row),
    row.skipped ?? intervalOf(row.estimate, row.unit),
    casesOf(row),
  ]);
  const spent = costs.map((cost) => [suiteLabel(cost, scores), cost.arm, ...costCells(cost)]);
  return paragraphs(
    headline(result),
    table(["Component", "Score", "Arm", "Mean", "95% interval", "Cases"], rows),
    differences.length > 0 &&
      `Baselines, case by case\n${differenceTable(differences, (it) => `${it.arm} - ${it.against}`)}`,
    spent.length > 0 && `For one case\n${table(["Component", "Arm", ...COST_COLUMNS], spent)}`,
  );
}

export function comparisonTable({ differences, regressions, missing }: Comparison): string {
  const fallen = regressions.map(({ suite, name, arm }) => `Regression: ${suite}: ${name} (${arm})`);
  return [
    differenceTable(differences, ({ arm }) => arm),
    "",
    ...missing.map((name) => `Not in the second result: ${name}`),
    ...(fallen.length > 0 ? fallen : ["No regression."]),
  ].join("\n");
}

function differenceTable(differences: Difference[], nameOf: (difference: Difference) => string): string {
  const rows = differences.map((it) => [
    suiteLabel(it, differences),
    it.name,
    nameOf(it),
    figure(it.mean, it.unit, true),
    intervalOf(it, it.unit, true),
    String(it.cases),
    it.verdict,
  ]);
  return table(["Component", "Score", "Arm", "Change", "95% interval", "Cases", "Verdict"], rows);
}

/** The first two columns name a group, and are left blank while they repeat. */
function table(header: string[], rows: string[][]): string {
  const repeats = (row: string[], above: string[] | undefined, column: number): boolean =>
    column < 2 && row.slice(0, column + 1).every((cell, index) => cell === above?.[index]);
  const lines = [
    header,
    ...rows.map((row, at) => row.map((cell, column) => (repeats(row, rows[at - 1], column) ? "" : cell))),
  ];
  const widths = header.map((_, column) => Math.max(...lines.map((line) => line[column]?.length ?? 0)));
  const padded = (line: string[]) => line.map((cell, column) => cell.padEnd(widths[column] ?? 0));
  return lines.map((line) => padded(line).join("  ").trimEnd()).join("\n");
}
