import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { openRunner } from "../agents/open.ts";
import { loadPrompts, type Prompts } from "../agents/prompts.ts";
import type { Runner } from "../agents/types.ts";
import { withDeadline } from "../engine/deadline.ts";
import { BudgetStop } from "../engine/interruptions.ts";
import type { Run } from "../engine/types.ts";
import type { Settings } from "../settings.ts";
import type { Library, Upload } from "../sources/types.ts";
import type { Web } from "../sources/web/types.ts";
import { EFFORT, type Effort } from "./effort.ts";
import { type EarlierReport, readEarlier } from "./follow-up.ts";
import { type ResearchInput, UPLOADS_PREFIX } from "./input.ts";
import { createScout, type Scout } from "./tools/scout.ts";

/** A run that is resumed with no time left still needs its index, to write up what it found. */
const SECONDS_TO_REOPEN = 5;

/** What every node works with beside the state. With one of these, any node can be called alone. */
export interface ResearchContext {
  input: ResearchInput;
  settings: Settings;
  effort: Effort;
  /** The day on which the run began, as `YYYY-MM-DD`. */
  today: string;
  runner: Runner | null;
  prompts: Prompts;
  /** Null when no web request may be made. */
  web: Web | null;
  scout: Scout;
  /** Opens the files at first use, which a replay may never come to. Null when the run has none. */
  library: (() => Promise<Library>) | null;
  /** The run that a follow-up question builds on. */
  earlier?: EarlierReport;
  /** Inside another workflow, whose attachments are not ours to name. */
  nested?: boolean;
}

export async function withContext<T>(
  run: Run,
  input: ResearchInput,
  settings: Settings,
  work: (context: ResearchContext) => Promise<T>,
): Promise<T> {
  const [start, runner, web] = await Promise.all([
    run.step("start", async (step) => ({
      prompts: loadPrompts("research", settings),
      today: new Date().toISOString().slice(0, 10),
      earlier: input.followUp ? await readEarlier(step, input.followUp, input.exclude) : undefined,
    })),
    input.model && openRunner(input.model, settings),
    loadWeb(input, settings),
  ]);
  const over = new AbortController();
  function whileWanted(open: (signal: AbortSignal) => Promise<Library>): Promise<Library> {
    const ms = 1000 * Math.max(run.budget().left.seconds, SECONDS_TO_REOPEN) + 5;
    return withDeadline({ ms, lateness: () => new BudgetStop("time"), follows: [run.signal, over.signal] }, open);
  }
  let opened: Promise<Library> | undefined;
  const library = (): Promise<Library> =>
    (opened ??= whileWanted((signal) => loadLibrary(run, input, settings, signal)));
  const hasFiles = input.docs.length > 0 || Boolean(input.uploads?.length);
  const effort = EFFORT[input.depth];
  const scout = createScout(run, input, web, effort);
  try {
    return await work({
      ...start,
      input,
      settings,
      effort,
      runner,
      web,
      scout,
      library: hasFiles ? library : null,
    });
  } finally {
    over.abort();
    await scout.stop();
    await opened?.then(
      (files) => files.close(),
      () => {},
    );
  }
}

async function loadWeb({ providers, dateRange, prefer, exclude }: ResearchInput, settings: Settings) {
  if (providers.length === 0) return null;
  const { openWeb } = await import("../sources/web/web.ts");
  return openWeb({ providers, dateRange, prefer, exclude }, settings);
}

async function loadLibrary(run: Run, input: ResearchInput, settings: Settings, signal: AbortSignal): Promise<Library> {
  const uploads: Upload[] = [];
  for (const name of input.uploads ?? []) {
    const file = await run.attachment(UPLOADS_PREFIX + name);
    if (!file) throw new Error(`The uploaded file ${name} is missing from the run.`);
    uploads.push({ name, bytes: file.content });
  }
  const { openLibrary } = await import("../sources/local/library.ts");
  // A resumed run still has what it read from documents that have since gone.
  const gone = input.docs.filter((path) => !existsSync(path));
  const paths = input.docs.filter((path) => !gone.includes(path));
  const library = await openLibrary({ paths, uploads, exclude: input.exclude }, settings, signal);
  library.summary.unreadable.push(
    ...gone.map((path) => ({ url: pathToFileURL(path).href, reason: "it is no longer there" })),
  );
  return library;
}
