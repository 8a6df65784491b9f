import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import which from "which";
import type { OpenCheck } from "../build/state.ts";
import type { Question } from "../engine/types.ts";
import { UsageError } from "../errors.ts";
import { registerModel } from "../models/custom.ts";
import { packagePath } from "../package.ts";
import type { Settings } from "../settings.ts";
import { startRepository } from "../workspace/git/start.ts";
import { recordedModel } from "./replies.ts";

export const IDEA = "Let people search the dishes";

/** `folder` is the demo's data folder. Teams in it join the build, with their replies in its `replies.yaml`. */
export async function openDemo(usual: Settings, folder?: string): Promise<{ repo: string; settings: Settings }> {
  if (!(await which("git", { nothrow: true }))) {
    throw new UsageError("The demo needs git. Install it from git-scm.com.");
  }
  const home = folder ? resolve(folder) : await mkdtemp(join(tmpdir(), "conductor-demo-"));
  await mkdir(home, { recursive: true, mode: 0o700 });
  const files = [packagePath("examples/demo/replies.yaml"), join(home, "replies.yaml")].filter(existsSync);
  const model = registerModel(recordedModel(files), { input: 0, output: 0 });

  // Of the user's settings only the browser's apply, so the demo touches neither their store nor their accounts.
  const kept = Object.entries(usual).filter(([name]) => !/^CONDUCTOR_(?!BROWSER)|(KEY|TOKEN)$/.test(name));
  const settings = {
    ...Object.fromEntries(kept),
    CONDUCTOR_HOME: home,
    CONDUCTOR_MODEL: model,
    // Either would reach the internet: one to build the scanners' image, the other to look up packages.
    CONDUCTOR_CONTAINER_ENGINE: "none",
    CONDUCTOR_ADVISORIES_URL: "none",
  };
  return { repo: await copyApp(home), settings };
}

async function copyApp(home: string): Promise<string> {
  const repo = await mkdtemp(join(home, "recipe-box-"));
  await cp(packagePath("examples/demo/app"), repo, { recursive: true });
  startRepository(repo, "List the dishes");
  return repo;
}

/** The checks that a question asks to go without. */
export function checksNotRun({ kind, data }: Question): OpenCheck[] {
  return kind === "inconclusive" ? (data?.checks as OpenCheck[]) : [];
}

/** The recorded replies fit only the recommended answers. */
export function answerTo(question: Question): string {
  const names = checksNotRun(question).map(({ name }) => name);
  return names.length > 0 ? `waive ${names.join(", ")}` : (question.recommended ?? "stop");
}
