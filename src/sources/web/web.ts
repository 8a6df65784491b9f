import { BudgetStop, rethrowInterruption } from "../../engine/interruptions.ts";
import type { Run } from "../../engine/types.ts";
import type { Settings } from "../../settings.ts";
import { sourceId } from "../ids.ts";
import type { SearchName } from "./choice.ts";
import { describeOpened } from "./describe.ts";
import { pageReader } from "./fetch/pages.ts";
import { type Pacer, processPacer } from "./pacing.ts";
import { type Answer, type Asking, ask } from "./providers/ask.ts";
import { KeyRefused } from "./providers/provider.ts";
import { searchAll } from "./search.ts";
import type { DirectWeb, Hit, Miss, Opened, Web, WebOptions } from "./types.ts";
import { cleanUrl } from "./urls.ts";
import { giveUpAt, sharedWork } from "./waiting.ts";

/** Search and pages for one run. Each provider's answer and each page is a step. */
export function openWeb(options: WebOptions, settings: Settings, pacer: Pacer = processPacer): Web {
  const { dateRange, exclude = [] } = options;
  const readPage = pageReader(settings, pacer, exclude);
  const sharePage = sharedWork<Opened>();
  /** Committed pages, until the memory is wanted. The journal would give each search a copy to cut and analyse again. */
  const atHand = new Map<string, WeakRef<Opened>>();
  const answers = new Map<string, Promise<Answer>>();
  const keyRefused = new AbortController();

  async function askInRun(run: Run, provider: SearchName, query: string): Promise<Answer> {
    const pay: Asking["pay"] = (price, request) =>
      run.charge({ most: { tokens: 0, cost_usd: price } }, async () => ({
        value: await request(),
        usage: { model_calls: 0, input_tokens: 0, output_tokens: 0, cost_usd: price },
      }));
    try {
      const answer = await whileRunLasts(run, keyRefused.signal, (signal) =>
        ask(provider, query, { settings, options, pacer, signal, pay }),
      );
      if ("failure" in answer) run.warn(answer.failure);
      return answer;
    } catch (error) {
      if (error instanceof KeyRefused) keyRefused.abort(error);
      throw error;
    }
  }

  /** The scout and the researchers may think of the same query. One whose forerunner failed tries for itself. */
  function askOnce(run: Run, provider: SearchName, query: string): Promise<Answer> {
    const key = `${provider} ${query.toLowerCase()}`;
    const askAnew = () => askInRun(run, provider, query);
    const answer =
      answers.get(key)?.then((earlier) => ("listings" in earlier ? earlier : askAnew()), askAnew) ?? askAnew();
    answers.set(key, answer);
    return answer;
  }

  async function fetchInRun(run: Run, key: string, url: string, wanted: AbortSignal): Promise<Opened> {
    run.checkOpen();
    const read = () => whileRunLasts(run, wanted, (limited) => readPage(url, limited));
    const page = atHand.get(key)?.deref() ?? (await run.root.step(key, read, { kind: "fetch", prompt: url }));
    atHand.set(key, new WeakRef(page));
    return page;
  }

  return {
    search: (run, key, query) =>
      searchAll(query, options, (provider) =>
        run.step(`${key}:${provider}`, (step) => askOnce(step, provider, query), {
          kind: "search",
          input: { query, dateRange, exclude },
          prompt: query,
        }),
      ),

    async open(run, page, { signal } = {}) {
      const url = urlOf(page);
      const key = `page:${sourceId([url, ...exclude].join(" "))}`;
      const fetchOnce = (waiting?: AbortSignal) =>
        sharePage(key, waiting, (wanted) => fetchInRun(run, key, url, wanted)).catch((error) => rethrowFor(run, error));
      let fetched: Promise<Opened> | undefined;
      const fetching = () => (fetched ??= fetchOnce(signal));
      // Whether the page came in time differs between attempts, and between callers, so it is a step of the caller's.
      const cameInTime = !signal || (await run.step(`wait:${key}`, () => arrives(fetching(), signal)));
      return describeOpened(cameInTime ? await (fetched ?? fetchOnce()) : abandoned(url), page, options);
    },
  };
}

/** Search and pages with no journal and no budget. */
export function openDirectWeb(options: WebOptions, settings: Settings, pacer: Pacer = processPacer): DirectWeb {
  const readPage = pageReader(settings, pacer, options.exclude);
  const never = new AbortController().signal;
  return {
    search: (query) =>
      searchAll(query, options, (provider) => ask(provider, query, { settings, options, pacer, signal: never })),

    async open(page, { signal = never } = {}) {
      const url = urlOf(page);
      const reading = readPage(url, signal);
      return describeOpened((await arrives(reading, signal)) ? await reading : abandoned(url), page, options);
    },
  };
}

/** Cuts `work` short when the run is released or out of time, or when `signal` aborts. */
async function whileRunLasts<T>(run: Run, signal: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  run.checkTime();
  const ms = run.budget().left.seconds * 1000 + 5;
  const timeCap = { ms, lateness: () => new BudgetStop("time"), follows: [run.signal, signal] };
  return giveUpAt(timeCap, work).catch((error) => rethrowFor(run, error));
}

/** `checkTime` tells the engine that this caller reached the time cap, whose step a larger budget must then redo. */
function rethrowFor(run: Run, error: unknown): never {
  if (error instanceof BudgetStop) run.checkTime();
  throw error;
}

async function arrives(page: Promise<Opened>, signal: AbortSignal): Promise<boolean> {
  try {
    await page;
    return true;
  } catch (error) {
    rethrowInterruption(error);
    if (signal.aborted) return false;
    throw error;
  }
}

function urlOf(page: string | Hit): string {
  return cleanUrl(typeof page === "string" ? page : page.url);
}

function abandoned(url: string): Miss {
  return { ok: false, url, kind: "abandoned", reason: "too slow to wait for" };
}
