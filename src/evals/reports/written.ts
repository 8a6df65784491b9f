// Has Conductor and the one agent each write a report over the same folder.
import type { Run } from "../../engine/types.ts";
import { UsageError } from "../../errors.ts";
import { EFFORT } from "../../research/effort.ts";
import { research } from "../../research/run.ts";
import { sandboxRefusal } from "../../workspace/sandbox/canaries.ts";
import { isChosen, ONE_AGENT } from "../arms.ts";
import { unlessNothing } from "../research.ts";
import { trial } from "../trial.ts";
import { type Score, SHIPPED, type SuiteSetup, type Trial } from "../types.ts";
import { type CitedReport, citedFrom, withSources } from "./cited.ts";
import { oneAgent } from "./one-agent.ts";
import { countWords } from "./statements.ts";

export interface Written<Item> extends CitedReport {
  /** The case, with its right answers. */
  item: Item;
  corpus: string;
  /** The report as its reader gets it. */
  markdown: string;
}

const NOTHING = "Nothing on this was found in the documents.";

export async function writeBothWays<Item extends { id: string }>(
  run: Run,
  items: Item[],
  topicOf: (item: Item) => string,
  { input, context: { runner }, settings }: SuiteSetup,
): Promise<Trial<Written<Item>>[]> {
  const { model, corpus, depth, words } = input;
  if (!runner || !corpus) return [];
  const refusal = isChosen(ONE_AGENT, input.arms) && (await sandboxRefusal());
  if (refusal) throw new UsageError(refusal);

  const arms = {
    async [SHIPPED](run: Run, item: Item) {
      const request = { topic: topicOf(item), model, depth, words, docs: [corpus], providers: [] };
      const done = await research(run, request, settings).catch(unlessNothing);
      return done
        ? { markdown: done.markdown, ...citedFrom(done.report, corpus) }
        : { markdown: NOTHING, text: NOTHING, sources: [] };
    },
    async [ONE_AGENT](run: Run, item: Item) {
      const request = { id: item.id, topic: topicOf(item), corpus, words: words ?? EFFORT[depth].words };
      const cited = await oneAgent(run, request, runner, settings);
      return { markdown: `${withSources(cited)}\n`, ...cited };
    },
  };
  const chosen = Object.entries(arms).filter(([arm]) => isChosen(arm, input.arms));
  return Promise.all(
    items.flatMap((item) =>
      chosen.map(([arm, write]) =>
        trial(run, { arm, id: item.id }, async (run) => ({ item, corpus, ...(await write(run, item)) })),
      ),
    ),
  );
}

export const SIZE_SCORES = {
  words: { needs: ["model"], count: true, better: "neither" },
  tokens: { needs: ["model"], count: true, better: "lower" },
} satisfies Record<string, Score>;

export function sizeOf({ output, usage }: Trial<CitedReport>) {
  return { words: { value: countWords(output.text) }, tokens: { value: usage.input_tokens + usage.output_tokens } };
}
