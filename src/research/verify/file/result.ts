// What a run of `conductor verify` shows.
import type { Claim as ShownClaim } from "../../../report/citations.ts";
import { escapeText } from "../../../report/markdown.ts";
import type { Verdict } from "../../../report/types.ts";
import type { Outcome } from "../types.ts";
import type { FileClaim } from "./claims.ts";
import type { Cited } from "./sources.ts";

interface CheckedClaim extends ShownClaim {
  sources: string[];
  reason?: string;
}

/** A claim has no outcome when none of its sources could be read. */
export function resultOf(checked: { claim: FileClaim; outcome?: Outcome }[], opened: Map<string, Cited>) {
  const claims = checked.map(({ claim, outcome }) => shown(claim, outcome));
  const read = [...opened.values()].flatMap((cited) => (cited.ok ? cited.document.source : []));
  const sources = [...new Map(read.map(({ id, title, url }) => [id, { id, title, url }])).values()];
  const unread = [...opened].flatMap(([source, cited]) => (cited.ok ? [] : { source, reason: cited.reason }));
  return { claims, sources, unread, final_report: summaryOf(claims, unread) };
}

function shown({ text, sources, unread, cited }: FileClaim, outcome?: Outcome): CheckedClaim {
  if (outcome?.verdict === "supported") {
    const evidence = outcome.lines.map((line) => ({ source_id: line.exhibit.id, quote: line.text }));
    return { text, sources, verdict: "supported", evidence };
  }
  // What the readable sources lack may be in the one that could not be read.
  const verdict = (unread.length === 0 && outcome?.verdict) || "unchecked";
  const reasons = cited ? [...unread, outcome?.reason] : ["It cites nothing.", outcome?.reason];
  return { text, sources, verdict, reason: reasons.filter(Boolean).join(" "), evidence: [] };
}

function summaryOf(claims: CheckedClaim[], unread: { source: string; reason: string }[]): string {
  if (claims.length === 0) return "No claims to check: the report has no citations and no figures.\n";
  const having = (verdict: Verdict): CheckedClaim[] => claims.filter((claim) => claim.verdict === verdict);
  const list = (heading: string, items: string[]): string[] =>
    items.length > 0 ? [`## ${heading}`, items.join("\n")] : [];
  const verdicts: Verdict[] = ["supported", "unsupported", "unchecked"];
  const parts = [
    ...list("Supported", having("supported").map(describe)),
    ...list("Unchecked", having("unchecked").map(describe)),
    ...list("Unsupported", having("unsupported").map(describe)),
    ...list(
      "Sources that could not be read",
      unread.map(({ source, reason }) => `- ${escapeText(`${source}: ${reason}`)}`),
    ),
    `Claims: ${verdicts.map((verdict) => `${having(verdict).length} ${verdict}`).join(", ")}.`,
  ];
  return `${parts.join("\n\n")}\n`;
}

function describe({ text, sources, reason, evidence }: CheckedClaim): string {
  const details = [
    ...(sources.length > 0 ? [`Cites ${sources.join(", ")}`] : []),
    ...(reason ? [reason] : evidence.map(({ quote }) => `“${quote.replace(/\s+/g, " ")}”`)),
  ];
  return [`- ${escapeText(text)}`, ...details.map((detail) => `  - ${escapeText(detail)}`)].join("\n");
}
