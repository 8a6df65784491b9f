import { loadPrompts, type Prompts, promptNamed } from "../../agents/prompts.ts";
import { modelRunner } from "../../agents/runner.ts";
import type { Agent, Runner } from "../../agents/types.ts";
import { hashOf } from "../../engine/store/hash.ts";
import type { Run } from "../../engine/types.ts";
import type { ModelChoice } from "../../models/choice.ts";
import { openModels } from "../../models/models.ts";
import type { Settings } from "../../settings.ts";
import { shellOver } from "../reports/shell.ts";
import { judgeSettings } from "./settings.ts";

export interface Judge {
  runner: Runner;
  prompts: Prompts;
  settings: Settings;
}

interface JudgeRequest<Verdict> extends Pick<Agent<Verdict>, "task" | "result" | "check"> {
  /** Its prompt's file in `teams/evals`. */
  name: string;
  /** Gives the judge a shell over this folder. */
  folder?: string;
}

export function openJudge(model: ModelChoice, settings: Settings): Judge {
  const runner = modelRunner(openModels(model, judgeSettings(settings)), settings);
  return { runner, prompts: loadPrompts("evals", settings), settings };
}

/** Undefined for an unreadable verdict. The step's key names no arm, so the same request is made only once. */
export async function askJudge<Verdict>(run: Run, judge: Judge, { name, folder, ...request }: JudgeRequest<Verdict>) {
  const key = `${name}-${hashOf(request.task).slice(0, 12)}`;
  const tools = folder ? [shellOver(folder, key, judge.settings)] : undefined;
  const outcome = await judge.runner.run(run.root, {
    ...request,
    key,
    tools,
    prompt: promptNamed(judge.prompts, name),
  });
  return outcome.ok ? outcome.value : undefined;
}

/** An objection, unless `numbers` names each of the numbered `items` once, and nothing else. */
export function unlessEachOnce(items: unknown[], numbers: number[]): string | undefined {
  const amiss = [...new Set([...items.map((_, index) => index + 1), ...numbers])].filter(
    (number) => items[number - 1] === undefined || numbers.filter((other) => other === number).length !== 1,
  );
  return amiss.length > 0
    ? `Give one verdict on each of 1 to ${items.length}. Look again at ${amiss.join(", ")}.`
    : undefined;
}
