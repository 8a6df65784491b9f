import type { RunEvent } from "../../src/engine/types.ts";
import { type DataOf, dataOf } from "../api/events.ts";
import { titled } from "../ui/format.ts";

/** A document as the event that announces it describes it. */
export type ListedDocument = DataOf<"document">;

export const idOf = ({ kind, version }: ListedDocument): string => `${kind}-${version}`;

/** A larger budget redoes the turns that the cap had shaped, so one version can be announced twice. */
export function listingsIn(events: RunEvent[]): ListedDocument[] {
  return [...new Map(dataOf(events, "document").map((listing) => [idOf(listing), listing])).values()];
}

const NAMES: Record<string, string> = { feature: "Feature summary", qa: "QA summary", security: "Security summary" };

export function documentName({ kind, version }: ListedDocument): string {
  return `${NAMES[kind] ?? titled(kind)} v${version}`;
}

export function madeFrom(document: ListedDocument): string {
  const inputs = Object.entries(document.madeFrom).map(([kind, version]) => `${kind} v${version}`);
  return inputs.length > 0 ? `from ${inputs.join(", ")}` : "";
}
