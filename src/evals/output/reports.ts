// Saves each report for a person to read, and beside it what the judge made of it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { paragraphs } from "../../text.ts";
import type { Measured } from "../result.ts";
import type { Batch } from "../types.ts";
import { figure } from "./figures.ts";

function reportsIn(batches: Batch[]) {
  return batches.flatMap(({ suite, data, trials }) =>
    trials.flatMap(({ id, arm, output }) => {
      const { markdown } = output as { markdown?: string };
      const name = `${suite === "writer" ? "writer-" : ""}${id}.${arm}`;
      return markdown === undefined ? [] : { suite, data, id, arm, name, markdown };
    }),
  );
}

export function saveReports(folder: string, batches: Batch[]): void {
  for (const { name, markdown } of reportsIn(batches)) writeFileSync(join(folder, `${name}.md`), markdown);
}

export function saveReasons(folder: string, batches: Batch[], { scores }: Measured): void {
  for (const { suite, data, id, arm, name } of reportsIn(batches)) {
    const sections = scores
      .filter((series) => series.suite === suite && series.data === data && series.arm === arm)
      .flatMap(({ name, unit, samples }) =>
        samples
          .filter((sample) => sample.id === id)
          .map(({ value, weight, note }) => {
            const shown = value === null ? "unscored" : unit === "share" ? `${figure(value, unit)}%` : value;
            return paragraphs(`## ${name}: ${shown}${weight ? ` of ${weight}` : ""}`, note);
          }),
      );
    writeFileSync(join(folder, `${name}.scores.md`), `${paragraphs(`# ${id}, ${arm}`, ...sections)}\n`);
  }
}
