// What a run of `conductor verify` shows.

import { uniqueBy } from "../../../lists.ts";
import type { ShownClaim } from "../../../report/citations.ts";
import { escapeText } from "../../../report/markdown.ts";
import type { Verdict } from "../../../report/types.ts";
import type { Source } from "../../../sources/types.ts";
import { oneLine } from "../../../text.ts";
import { quotationsOf } from "../lines.ts";
import type { Outcome } from "../types.ts";
import type { FileClaim } from "./claims.ts";
import type { OpenedSource } from "./sources.ts";

/** A claim with its last word. */
export interface Checked extends Outcome {
  claim: FileClaim;
  verdict: Verdict;
}

interface CheckedClaim extends ShownClaim {
  sources: string[];
  reason?: string;
}

/** A claim has no outcome when none of its sources could be read. It has no verdict when it turns out to state no fact. */
export function verdictOn(claim: FileClaim, outcome?: Outcome): Checked | undefined {
  if (outcome && !outcome.verdict) return undefined;
  if (outcome?.verdict === "supported") return { ...outcome, claim, verdict: "supported" };
  // What the readable sources lack may be in the one that could not be read.
  const verdict = (claim.unread.length === 0 && outcome?.verdict) || "unchecked";
  const reasons = claim.cited ? [...claim.unread, outcome?.reason] : ["It cites nothing.", outcome?.reason];
  return { claim, verdict, lines: [], reason: reasons.filter(Boolean).join(" ") };
}

export function resultOf(checked: Checked[], opened: Map<string, OpenedSource>) {
  const claims = checked.map(shown);
  const sources = sourcesRead(opened).map(({ id, title, url }) => ({ id, title, url }));
  const unread = [...opened].flatMap(([source, cited]) => (cited.ok ? [] : { source, reason: cited.reason }));
  return { claims, sources, unread, final_report: summaryOf(claims, unread) };
}

export function sourcesRead(opened: Map<string, OpenedSource>): Source[] {
  const read = [...opened.values()].flatMap((cited) => (cited.ok ? cited.document.source : []));
  return uniqueBy(read, ({ id }) => id);
}

function shown({ claim, verdict, reason, lines, formula = claim.formula }: Checked): CheckedClaim {
  const evidence = quotationsOf(lines).map(({ exhibit, ...quoted }) => ({ source_id: exhibit.id, ...quoted }));
  const basis = claim.basis ?? (formula ? "computed" : "source");
  return { text: claim.text, sources: claim.statement.sources, verdict, basis, formula, reason, evidence };
}

/** The count of each verdict, after a warning if there is none to speak of. */
export function tallyOf(claims: { verdict: Verdict }[]): string[] {
  if (claims.length === 0) return ["Nothing could be checked: no statement of fact was found in the report."];
  const count = (verdict: Verdict): number => claims.filter((claim) => claim.verdict === verdict).length;
  const verdicts: Verdict[] = ["supported", "unsupported", "unchecked"];
  return [
    ...(count("unchecked") === claims.length ? ["Nothing could be checked. Each claim says why."] : []),
    `Claims: ${verdicts.map((verdict) => `${count(verdict)} ${verdict}`).join(", ")}.`,
  ];
}

function summaryOf(claims: CheckedClaim[], unread: { source: string; reason: string }[]): string {
  const having = (verdict: Verdict): CheckedClaim[] => claims.filter((claim) => claim.verdict === verdict);
  const list = (heading: string, items: string[]): string[] =>
    items.length > 0 ? [`## ${heading}`, items.join("\n")] : [];
  const parts = [
    ...list("Supported", having("supported").map(describe)),
    ...list("Unchecked", having("unchecked").map(describe)),
    ...list("Unsupported", having("unsupported").map(describe)),
    ...list(
      "Sources that could not be read",
      unread.map(({ source, reason }) => `- ${escapeText(`${source}: ${reason}`)}`),
    ),
    ...tallyOf(claims),
  ];
  return `${parts.join("\n\n")}\n`;
}

function describe({ text, sources, formula, reason, evidence }: CheckedClaim): string {
  const quotes = evidence.map(({ quote, location }) => `“${quote}”${location ? ` (${location})` : ""}`);
  const details = [
    ...(sources.length > 0 ? [`Cites ${sources.join(", ")}`] : []),
    ...(formula ? [`Worked out as ${formula}`] : []),
    ...(reason ? [reason] : quotes),
  ];
  return [text, ...details].map((line, index) => `${index > 0 ? "  " : ""}- ${escapeText(oneLine(line))}`).join("\n");
}
