import { setImmediate as letOthersRun } from "node:timers/promises";
import { splitPassages } from "../../../sources/passages.ts";
import { type Exhibit, exhibitOf, partsOf } from "../exhibits.ts";
import type { Part } from "../lines.ts";
import type { Claim } from "../types.ts";
import type { OpenedSource } from "./sources.ts";
import type { Statement } from "./statements.ts";

export interface FileClaim extends Claim {
  statement: Statement;
  /** The sources that it may rest on and that could not be read, each with the reason. */
  unread: string[];
}

/** An uncited claim is looked for in the sources of this many claims on either side. */
const NEIGHBOURS = 15;

export async function claimsOf(statements: Statement[], opened: Map<string, OpenedSource>): Promise<FileClaim[]> {
  const exhibits = new Map<string, Exhibit>();
  for (const cited of opened.values()) {
    if (!cited.ok || exhibits.has(cited.document.source.id)) continue;
    const { id, title, path, date } = cited.document.source;
    exhibits.set(id, exhibitOf(id, [title, path, date], splitPassages(cited.document)));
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
    const own = [...found].filter((exhibit) => exhibit !== undefined);
    return { ...statement, statement, cited, unread, exhibits: own, focus: partsNamed(statement, own) };
  });
}

function partsNamed({ fragments = [] }: Statement, exhibits: Exhibit[]): Part[] {
  const isNamed = ({ page, anchor }: Part): boolean =>
    fragments.some((fragment) => fragment === `page=${page}` || (anchor && fragment === encodeURIComponent(anchor)));
  return fragments.length > 0 ? exhibits.flatMap((exhibit) => partsOf(exhibit).filter(isNamed)) : [];
}
