import type { Run } from "../../engine/types.ts";
import { allSettled, interleave, uniqueBy } from "../../lists.ts";
import type { ResearchQuestion } from "../state.ts";
import { type Looking, leading, scopeOf } from "./tools.ts";
import type { Found, Within } from "./types.ts";

/**
 * What code finds before an agent's first turn: the best of each search in turn. It is one step because which pages
 * arrive in time differs between attempts, and the prompt that follows must not.
 */
export function firstSearch(
  run: Run,
  looking: Looking,
  searches: ResearchQuestion["searches"],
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
  return run.step("first-search", work, { input: searches });
}
