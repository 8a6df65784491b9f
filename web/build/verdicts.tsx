// A verdict as it stands now, which a waiver or a newer commit or brief may have changed since it was given.
import type { RunEvent } from "../../src/engine/types.ts";
import { dataOf } from "../api/events.ts";
import { useRun } from "../run/context.ts";
import { Badge } from "../ui/Badge.tsx";
import { type ListedDocument, listingsIn } from "./names.ts";

/** Each as `team/check`. */
export const waivedIn = (events: RunEvent[]): string[] => dataOf(events, "waived").flatMap(({ checks }) => checks);

export function verdictNow(
  { verdict, team, inconclusive = [] }: ListedDocument,
  events: RunEvent[],
): string | undefined {
  const waived = waivedIn(events);
  const isWaived = inconclusive.length > 0 && inconclusive.every((name) => waived.includes(`${team}/${name}`));
  return verdict === "inconclusive" && isWaived ? "waived" : verdict;
}

export function isOutdated({ madeFrom }: ListedDocument, events: RunEvent[]): boolean {
  return listingsIn(events).some(({ kind, version }) => version > (madeFrom[kind] ?? version));
}

export function VerdictBadge({ listing }: { listing: ListedDocument }) {
  const verdict = verdictNow(listing, useRun().events);
  return verdict && <Badge state={verdict} />;
}
