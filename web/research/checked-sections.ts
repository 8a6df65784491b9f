import type { RunEvent } from "../../src/engine/types.ts";
import { uniqueBy } from "../../src/lists.ts";
import { numberSources } from "../../src/report/citations.ts";
import { ENGLISH_LABELS } from "../../src/report/labels.ts";
import type { ReportText } from "../../src/report/types.ts";
import { dataOf } from "../api/events.ts";

/** The sections that have been checked so far, in the report's order. A new outline starts them again. */
export function checkedSections(events: RunEvent[]): ReportText & { title?: string } {
  const sinceOutline = events.slice(events.findLastIndex(({ type }) => type === "outline") + 1);
  const latest = new Map(dataOf(sinceOutline, "section").map((part) => [part.position, part]));
  const parts = [...latest.values()].sort((a, b) => a.position - b.position);
  const sections = parts.map(({ section }) => section);
  const passages = parts.flatMap((part) => part.passages);
  const sources = uniqueBy(
    parts.flatMap((part) => part.sources),
    ({ id }) => id,
  );
  return {
    title: parts.find(({ title }) => title)?.title,
    sections,
    passages,
    sources: numberSources(sections, passages, sources),
    labels: ENGLISH_LABELS,
    language: "und",
  };
}
