import type { Assets } from "../../workspace/browser/assets.ts";
import type { Browser, Tab } from "../../workspace/browser/browser.ts";
import { showsLoginWall, signIn } from "../../workspace/browser/sign-in.ts";
import type { CommandResult, RunningApp } from "../../workspace/types.ts";
import { openTiming, type Timing } from "./timing.ts";

/** One instance of the app, or an authorised origin. Only an instance that Conductor started is `disposable`. */
export type Instance = Pick<RunningApp, "url" | "accounts" | "signIn" | "isRunning" | "stop"> & {
  disposable: boolean;
  assets?: Assets;
};

/** The answer to a request or a command, whose exit code is its status. */
export interface AppResponse {
  status: number;
  headers?: Headers;
  body: string;
}

/** The status of a request that got no answer, or of a command that had to be stopped. */
export const NO_REPLY = -1;

interface SessionParts {
  browser(): Promise<Browser>;
  startApp(): Promise<Instance>;
  exec(command: string): Promise<CommandResult>;
}

/** An instance of the app and a browser context, for one tester or one replay. Each starts when a step first needs it. */
export class TesterSession {
  lastResponse?: AppResponse;
  readonly kept = new Map<string, string>();

  #account = 0;
  #tab?: Tab;
  readonly #reached = new Set<string>();
  #instance?: Promise<Instance>;

  constructor(
    readonly parts: SessionParts,
    readonly timing: Timing = openTiming(),
  ) {}

  instance(): Promise<Instance> {
    this.#instance ??= this.timing.busy(() => this.parts.startApp());
    return this.#instance;
  }

  /** The current account's tab, if a step has opened it. */
  get openTab(): Tab | undefined {
    return this.#tab;
  }

  /** Starts again as `account`, so that a scenario behaves as it will when it is replayed alone. */
  async becomeAccount(account: number): Promise<void> {
    const old = this.openTab;
    for (const path of old?.traffic.served ?? []) this.#reached.add(path);
    this.#tab = undefined;
    this.#account = account;
    await old?.close();
  }

  /** The current account's tab, signed in. */
  async tab(): Promise<Tab> {
    if (this.openTab) return this.openTab;
    const [app, browser] = await Promise.all([this.instance(), this.parts.browser()]);
    const tab = await browser.newTab({ origin: app.url, readOnly: !app.disposable, assets: app.assets });
    try {
      if (this.#account > 0) {
        const account = app.accounts[this.#account - 1];
        if (!account || !app.signIn) throw new Error(`The recipe has no account ${this.#account} with a sign-in form.`);
        await signIn(tab, app.signIn, account);
      }
    } catch (error) {
      await tab.close();
      throw error;
    }
    this.#tab = tab;
    return tab;
  }

  /** Counts the page that is showing as reached, unless it is a refusal or a login wall. */
  async notePage(tab: Tab): Promise<void> {
    const url = new URL(tab.page.url());
    if (url.origin !== tab.origin || [401, 403, 404, 405].includes(tab.traffic.status)) return;
    if (this.#account > 0 || !(await showsLoginWall(tab))) this.#reached.add(url.pathname);
  }

  /** Every path that the app really served to this session. */
  reached(): string[] {
    return [...new Set([...this.#reached, ...(this.#tab?.traffic.served ?? [])])];
  }

  async hasCrashed(): Promise<boolean> {
    return (await this.#instance?.catch(() => undefined))?.isRunning() === false;
  }

  async close(): Promise<void> {
    await this.#tab?.close().catch(() => {});
    const instance = await this.#instance?.catch(() => undefined);
    await instance?.stop();
  }
}
