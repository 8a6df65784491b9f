import { asData } from "../agents/guard.ts";
import type { AgentOutcome, Runner } from "../agents/types.ts";
import { BudgetStop } from "../engine/interruptions.ts";
import { interleave, uniqueBy } from "../lists.ts";
import type { RankedSource } from "../report/types.ts";
import type { Passage, Source } from "../sources/types.ts";
import { oneLine } from "../text.ts";
import type { Evidence, ResearchFinding } from "./state.ts";

const POSES_AS_LABEL = /\[(?=\s*P\d)/gi;

export const NO_EVIDENCE: Evidence = { passages: [], sources: [] };

export function withSources(passages: Passage[], sources: RankedSource[]): Evidence {
  const used = new Set(passages.map(({ sourceId }) => sourceId));
  // Only some of the searches that lead to a paper say that it was retracted.
  const retractedFirst = sources.toSorted((a, b) => Number(Boolean(b.retracted)) - Number(Boolean(a.retracted)));
  return { passages, sources: uniqueBy(retractedFirst, ({ id }) => id).filter(({ id }) => used.has(id)) };
}

export function pick({ passages, sources }: Evidence, ids: string[]): Evidence {
  const picked = [...new Set(ids)].flatMap((id) => passages.find((passage) => passage.id === id) ?? []);
  return withSources(picked, sources);
}

export function merge(parts: Evidence[]): Evidence {
  const passages = uniqueBy(interleave(parts.map((part) => part.passages)), ({ id }) => id);
  const sources = parts.flatMap((part) => part.sources);
  return withSources(passages, sources);
}

/** All that the researchers kept, without the passages that were merely closest. */
export function evidenceOf(findings: ResearchFinding[]): Evidence {
  return merge(findings.filter(({ outcome }) => outcome !== "nothing"));
}

/** The number in a label such as `P3`. Labels cost fewer tokens than ids, and are harder to mistype. */
export const labelNumber = (label: string | number): number => Number(/^\W*P?(\d+)\W*$/i.exec(String(label))?.[1]);

export function describeSource({ title, path, url, kind, date, retracted }: Source): string {
  const address = path ?? url.replace(/^https?:\/\/|^file:.*\//, "").slice(0, 100);
  const notes = [
    address.endsWith(title) ? "" : title.slice(0, 100),
    kind === "local" ? "" : kind,
    date,
    retracted && "RETRACTED",
  ];
  return oneLine([address, ...notes].filter(Boolean).join(" | "));
}

/** A passage under its label and place. The place is left out where it is that of `previous`. */
export function labelledPassage(number: number, passage: Passage, previous?: Passage): string {
  const placeOf = ({ heading, location = "", ocr }: Passage): string =>
    [location.startsWith("§") ? "" : location, heading?.split(" › ").slice(-2).join(" › "), ocr && "OCR"]
      .filter(Boolean)
      .join(", ");
  const place = previous && placeOf(previous) === placeOf(passage) ? "" : oneLine(placeOf(passage));
  // A page must not be able to pose as another passage or document.
  const text = passage.text.replace(POSES_AS_LABEL, "(").replace(/^#(?= D\d)/gm, "(#)");
  const isApart = previous && !place && (passage.position ?? 0) > (previous.position ?? 0) + 1;
  return `[P${number}]${isApart ? " (further on)" : ""}${place && ` (${place.replace(POSES_AS_LABEL, "(")})`} ${/^\W/.test(text) || text.includes("\n") ? "\n" : ""}${text}`;
}

/** Evidence as a prompt shows it: by document, each in its own order. */
export interface LabelledEvidence {
  text: string;
  /** The id behind a label, if there is such a passage. */
  resolve(label: string | number): string | undefined;
  /** Invented labels are dropped. */
  resolveAll(labels: (string | number)[]): string[];
  labelOf(passageId: string): string | undefined;
}

function labelled({ passages, sources }: Evidence): LabelledEvidence {
  const order: string[] = [];
  const documents = uniqueBy(passages, ({ sourceId }) => sourceId).map(({ sourceId }) => {
    const source = sources.find(({ id }) => id === sourceId);
    const own = passages
      .filter((passage) => passage.sourceId === sourceId)
      .sort((a, b) => (a.position ?? 0) - (b.position ?? 0));
    const entries = own.map((passage, index) => labelledPassage(order.push(passage.id), passage, own[index - 1]));
    return [`# ${source ? describeSource(source) : ""}`, ...entries].join("\n");
  });
  const resolve = (label: string | number) => order[labelNumber(label) - 1];
  return {
    text: asData("evidence", documents.join("\n\n")),
    resolve,
    resolveAll: (labels) => [...new Set(labels.flatMap((label) => resolve(label) ?? []))],
    labelOf: (id) => (order.includes(id) ? `P${order.indexOf(id) + 1}` : undefined),
  };
}

interface EvidenceRequest<T> {
  evidence: Evidence;
  /** The rest of the prompt, for which room is left. */
  instructions: string;
  /** Whether to send less, too, when the budget cannot pay for all. */
  shrinkToFitBudget?: boolean;
  ask(key: string, shown: LabelledEvidence): Promise<AgentOutcome<T>>;
}

/** Asks about as much evidence as fits the model's window, and about half as much each time that proves too large. */
export async function askWithEvidence<T>(
  runner: Runner,
  request: EvidenceRequest<T>,
): Promise<AgentOutcome<T> & { shown: LabelledEvidence }> {
  const LABEL_TOKENS = 20;
  const { passages, sources } = request.evidence;
  let room = runner.inputLimit - runner.estimateTokens(request.instructions);
  const fitting = passages.filter(({ text }, index) => {
    room -= runner.estimateTokens(text) + LABEL_TOKENS;
    return index === 0 || room >= 0;
  });
  for (let count = fitting.length; ; count = Math.ceil(count / 2)) {
    const shown = labelled({ passages: fitting.slice(0, count), sources });
    try {
      const outcome = await request.ask(`read-${count}`, shown);
      if (outcome.ok || outcome.cause !== "too-large" || count <= 1) return { ...outcome, shown };
    } catch (error) {
      if (!(request.shrinkToFitBudget && error instanceof BudgetStop && error.cap !== "time" && count > 1)) throw error;
    }
  }
}
