// The baseline for research: the same model, alone, with a shell over the folder.
import { relative, resolve } from "node:path";
import { z } from "zod";
import { loadPrompts, promptNamed } from "../../agents/prompts.ts";
import type { Runner } from "../../agents/types.ts";
import type { Run } from "../../engine/types.ts";
import type { Settings } from "../../settings.ts";
import { paragraphs } from "../../text.ts";
import { type CitedReport, CitedSource, isInCorpus, isPdf } from "./cited.ts";
import { folderMap, shellOver } from "./shell.ts";
import { statementsOf } from "./statements.ts";

interface Request {
  id: string;
  topic: string;
  corpus: string;
  words: number;
}

const Finished = z.object({ report: z.string().min(1), sources: z.array(CitedSource) });

export async function oneAgent(run: Run, request: Request, runner: Runner, settings: Settings): Promise<CitedReport> {
  const { id, topic, corpus, words } = request;
  const key = `one-agent-${id}`;
  const outcome = await runner.run(run, {
    key,
    prompt: promptNamed(loadPrompts("evals", settings), "one-agent"),
    task: paragraphs(
      `The request:\n${topic}`,
      `The length: about ${words} words.`,
      await run.step("map", () => folderMap(corpus)),
    ),
    tools: [shellOver(corpus, key, settings)],
    result: Finished,
    check: (finished) => brokenCitations(finished, corpus),
  });
  if (!outcome.ok) return { text: `No report was written. ${outcome.reason}`, sources: [] };
  const sources = outcome.value.sources.map((it) => ({ ...it, file: relative(corpus, resolve(corpus, it.file)) }));
  return { text: outcome.value.report, sources };
}

/** A slip in the list of sources is sent back, so that the baseline loses nothing by one. */
function brokenCitations({ report, sources }: z.infer<typeof Finished>, corpus: string): string {
  const cited = new Set(statementsOf(report).flatMap(({ cites }) => cites));
  return [
    ...[...cited]
      .filter((number) => !sources.some((it) => it.number === number))
      .map((number) => `[${number}] is not in sources.`),
    ...sources.filter(({ file }) => !isInCorpus(corpus, file)).map(({ file }) => `The folder has no file ${file}.`),
    ...sources.filter(({ file, page }) => isPdf(file) && !page).map(({ number }) => `Source ${number} needs a page.`),
  ].join("\n");
}
