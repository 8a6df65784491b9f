// The wall between a run's files and the web. Words may pass from the web to the files' side, and never the other way.
import { isLocal } from "../report/citations.ts";
import type { ResearchContext } from "./context.ts";
import { NO_EVIDENCE } from "./evidence.ts";
import type { Evidence, Side } from "./state.ts";
import { fileCollection } from "./tools/files.ts";
import { Shown } from "./tools/shown.ts";
import type { Looking } from "./tools/tools.ts";
import { webCollection } from "./tools/web.ts";

/** The sides that have something to search. */
export function sidesOf(context: ResearchContext): Side[] {
  const hasFiles = !context.web || context.library !== null || inheritedBy("files", context).passages.length > 0;
  return [...(context.web ? ["web" as const] : []), ...(hasFiles ? ["files" as const] : [])];
}

export function mayLearn(learner: Side, teacher: Side): boolean {
  return learner === "files" || teacher === "web";
}

/** Whether any file's text or name may have reached the agents that see both sides. */
export function seesFiles({ library, earlier }: ResearchContext): boolean {
  return library !== null || Boolean(earlier?.sawLocalText);
}

/** Where the words of an agent that has seen both sides may be searched for, if anywhere. */
export function sideAfterSeeingAll(context: ResearchContext): Side | undefined {
  if (sidesOf(context).includes("files")) return "files";
  return context.web && !seesFiles(context) && !context.input.questions ? "web" : undefined;
}

/** A fresh pair of eyes on one side. */
export async function lookAt(side: Side, context: ResearchContext): Promise<Looking> {
  const { web, effort } = context;
  const earlier = inheritedBy(side, context);
  const collection =
    side === "web" && web
      ? webCollection(web, earlier, context)
      : fileCollection(await context.library?.(), earlier, context);
  return { collection, shown: new Shown(), effort };
}

/** A follow-up's earlier passages. Even the choice of web passages stays with the files once a file may have shaped it. */
function inheritedBy(side: Side, { earlier, web }: ResearchContext): Evidence {
  if (!earlier) return NO_EVIDENCE;
  const sideOf = (url: string): Side => (web && !earlier.sawLocalText && !isLocal(url) ? "web" : "files");
  const sources = earlier.sources.filter(({ url }) => sideOf(url) === side);
  const passages = earlier.passages.filter(({ sourceId }) => sources.some(({ id }) => id === sourceId));
  return { passages, sources };
}
