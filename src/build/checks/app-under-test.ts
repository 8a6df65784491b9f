import pLimit, { type LimitFunction } from "p-limit";
import type { Settings } from "../../settings.ts";
import { openAssets } from "../../workspace/browser/assets.ts";
import { type Browser, openBrowser } from "../../workspace/browser/browser.ts";
import type { Engine } from "../../workspace/browser/engines.ts";
import { assertAuthorised } from "../../workspace/targets.ts";
import type { Workspace } from "../../workspace/types.ts";
import type { Note } from "../documents.ts";
import { type Instance, TesterSession } from "./session.ts";
import type { Subject } from "./subject.ts";
import { openTiming, type Timing } from "./timing.ts";

/** Measures `subject` at a commit. Returns the symptom, in words that are the same each time, or nothing if all is well. */
export type Measure = (subject: string, commit: string) => Promise<string | undefined>;

interface AppOptions {
  subject: Subject;
  workspace: Workspace;
  settings: Settings;
  signal: AbortSignal;
  /** The team's own measurements, by the name that a `Replay` gives. */
  measures?: Record<string, Measure>;
  /** How problems older than the change are noted. Default: `bug`. */
  noteKind?: Note["kind"];
}

/** The browsers and app instances of one team's turn. All start on first use, so a replayed turn starts none. */
export interface AppUnderTest extends AppOptions {
  browser(engine?: Engine): Promise<Browser>;
  /** Runs `work` with a fresh instance of `commit` (by default the judged one), and always stops it. */
  withSession<T>(
    work: (session: TesterSession) => Promise<T>,
    options?: { commit?: string; engine?: Engine },
  ): Promise<T>;
  /** Keeps the number of instances started for replays small. */
  queue: LimitFunction;
}

/** The teams of one run share its workspace, and work at the same time. */
const timings = new WeakMap<Workspace, Timing>();

export async function withAppUnderTest<T>(options: AppOptions, work: (app: AppUnderTest) => Promise<T>): Promise<T> {
  const browsers = new Map<Engine, Promise<Browser>>();
  const timing = timings.get(options.workspace) ?? openTiming();
  timings.set(options.workspace, timing);
  let closed = false;
  const close = async () => {
    closed = true;
    await Promise.allSettled([...browsers.values()].map(async (each) => (await each).close()));
  };
  const browser = async (engine: Engine = "chromium") => {
    if (closed) throw new Error("The browser has closed.");
    const opening = browsers.get(engine) ?? openBrowser(options.settings, engine);
    browsers.set(engine, opening);
    return opening;
  };

  const withSession: AppUnderTest["withSession"] = async (use, { commit = options.subject.commit, engine } = {}) => {
    let copy: Promise<Workspace> | undefined;
    const session = new TesterSession(
      {
        browser: () => browser(engine),
        startApp: () => startInstance(options, commit),
        async exec(command) {
          if (options.subject.target) throw new Error("A target has no repository to run commands in.");
          copy ??= options.workspace.fork(commit);
          return (await copy).exec(command);
        },
      },
      timing,
    );
    try {
      return await use(session);
    } finally {
      await Promise.allSettled([session.close(), copy?.then((workspace) => workspace.close())]);
    }
  };

  options.signal.addEventListener("abort", close);
  try {
    return await work({ ...options, browser, withSession, queue: pLimit(3) });
  } finally {
    options.signal.removeEventListener("abort", close);
    await close();
  }
}

async function startInstance({ subject, workspace, settings }: AppOptions, commit: string): Promise<Instance> {
  if (subject.target) {
    // Checked again here, since a run may be resumed after the user has withdrawn the origin.
    const url = assertAuthorised(subject.target, settings);
    return { url, accounts: [], disposable: false, isRunning: () => true, stop: async () => {} };
  }
  const started = await workspace.startApp(commit);
  const { url, accounts, signIn } = started;
  const assets = openAssets(started.addresses, settings);
  return {
    url,
    accounts,
    signIn,
    assets,
    disposable: true,
    isRunning: () => started.isRunning(),
    stop: () => started.stop(),
  };
}
