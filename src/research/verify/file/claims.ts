import { setImmediate as letOthersRun } from "node:timers/promises";
import { textOf } from "../../../sources/read/document.ts";
import { type Exhibit, exhibitOf } from "../exhibits.ts";
import type { Claim } from "../types.ts";
import type { Cited } from "./sources.ts";
import type { Statement } from "./statements.ts";

export interface FileClaim extends Claim {
  /** What it cites, as the report spells it. */
  sources: string[];
  /** The sources that it may rest on and that could not be read, each with the reason. */
  unread: string[];
}

/** An uncited figure is looked for in the sources of this many claims on either side. */
const NEIGHBOURS = 15;

export async function claimsOf(statements: Statement[], opened: Map<string, Cited>): Promise<FileClaim[]> {
  const exhibits = new Map<string, Exhibit>();
  for (const cited of opened.values()) {
    if (!cited.ok || exhibits.has(cited.document.source.id)) continue;
    const { id, title, date } = cited.document.source;
    exhibits.set(id, exhibitOf(id, [title, date], textOf(cited.document)));
    await letOthersRun();
  }
  const citing = statements.filter(({ sources }) => sources.length > 0);
  let passed = 0;
  return statements.map((statement) => {
    const cited = statement.sources.length > 0;
    if (cited) passed++;
    const lenders = cited ? [statement] : citing.slice(Math.max(0, passed - NEIGHBOURS), passed + NEIGHBOURS);
    const found = new Set<Exhibit | undefined>();
    const unread: string[] = [];
    for (const source of new Set(lenders.flatMap(({ sources }) => sources))) {
      const result = opened.get(source);
      if (result?.ok) found.add(exhibits.get(result.document.source.id));
      else unread.push(`${source}: ${result?.reason}.`);
    }
    return { ...statement, cited, unread, exhibits: [...found].filter((exhibit) => exhibit !== undefined) };
  });
}
