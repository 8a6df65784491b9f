import type { Run } from "../../engine/types.ts";
import { allSettled, interleave, uniqueBy } from "../../lists.ts";
import type { ResearchContext } from "../context.ts";
import type { Search } from "../state.ts";
import { browse } from "./browse.ts";
import { type Looking, leading, scopeOf } from "./tools.ts";
import type { Found, Within } from "./types.ts";
import { siteOf } from "./web.ts";

const STEP = "first-search";

/** Begins the steps by which `firstSearch` will ask the web for one of its searches, and open the results. */
export async function searchEarly(
  run: Run,
  { words, within }: Search,
  index: number,
  { web, effort }: ResearchContext,
): Promise<void> {
  const step = run.child(`${STEP}/${index + 1}`);
  if (web) await browse(within ? step.child("within") : step, words, siteOf(within), web, effort);
}

/**
 * What code finds before an agent's first turn: the best of each search in turn. It is one step because which pages
 * arrive in time differs between attempts, and the prompt that follows must not.
 */
export function firstSearch(
  run: Run,
  looking: Looking,
  searches: Search[],
  room: number,
  about: Record<string, unknown>,
): Promise<Found> {
  async function search(step: Run, words: string, within?: Within): Promise<Found> {
    if (!within) return looking.collection.search(step, words);
    // A planner only guesses where things are.
    const found = looking.collection.has(within)
      ? await looking.collection.search(step.child("within"), words, within)
      : undefined;
    return found?.excerpts.length || found?.stopped ? found : search(step, words);
  }

  const work = async (step: Run): Promise<Found> => {
    const all = await allSettled(
      searches.map(({ words, within }, index) => {
        const subject = words.slice(0, 80);
        step.emit("agent.tool", `${about.agent}: search ${subject}`, { ...about, tool: "search", subject });
        return search(step.child(String(index + 1)), words, scopeOf(looking, within));
      }),
    );
    const excerpts = uniqueBy(interleave(all.map((found) => found.excerpts)), ({ passages }) => passages[0]?.id ?? "");
    const merged = {
      excerpts,
      leads: interleave(all.map(({ leads = [] }) => leads)),
      read: all.flatMap(({ read = [] }) => read),
      missed: uniqueBy(
        all.flatMap(({ missed = [] }) => missed),
        ({ url }) => url,
      ),
      failures: [...new Set(all.flatMap(({ failures = [] }) => failures))],
      stopped: all.find(({ stopped }) => stopped)?.stopped,
    };
    return leading(merged, room);
  };
  return run.step(STEP, work, { input: searches });
}
