import type { Command } from "commander";
import type { TaskList } from "../../agents/host/types.ts";
import { ACTIVE } from "../../engine/types.ts";
import { commandHint } from "../../package.ts";
import type { RunView } from "../../service/view.ts";
import type { Service } from "../../service.ts";
import { paragraphs } from "../../text.ts";
import { clipped, note, print } from "../output.ts";
import { withService } from "../session.ts";

export function addStatusCommand(parent: Command): void {
  parent
    .command("status")
    .description("say whether a run is working, waiting for the user or over, and what to do next")
    .argument("[run]", "default: the newest")
    .action((id: string | undefined) => withService((service) => status(service, id)));
}

async function status(service: Service, given: string | undefined): Promise<void> {
  const id = given ?? (await service.list({ limit: 1, offset: 0 }))[0]?.id;
  if (!id) return note(`No runs. Start one with: ${commandHint('research "YOUR TOPIC"')}`);
  const tasks = (await service.get(id)).model === "host" ? await service.tasks.list(id) : undefined;
  const run = await service.get(id);
  print(`${run.id}  ${run.kind}  ${clipped(run.topic, 80)}\n${await describeState(service, run, tasks)}`);
}

/** Opens with one of Working, Waiting, Finished and Stopped. `tasks` are those of a host's run. */
export async function describeState(service: Service, run: RunView, tasks?: TaskList): Promise<string> {
  const { id, status, question, current_step, error_message } = run;
  if (ACTIVE.includes(status)) {
    const next = tasks ? describeTasks(id, tasks) : `Follow it with: ${commandHint(`watch ${id}`)}`;
    return `Working${current_step ? ` (${current_step})` : ""}. ${next}`;
  }
  if (question?.kind === "host") return `Waiting for a coding agent. Go on with: ${commandHint(`task list ${id}`)}`;
  if (question) {
    const { describeOptions, describeQuestion } = await import("../../service/question.ts");
    return paragraphs(
      `Waiting for the user, who answers in their own terminal with: ${commandHint(`answer ${id}`)}`,
      await describeQuestion(service, id, question),
      describeOptions(question),
    );
  }
  const stopped = run.failed_by_verdict ? "Finished." : `Stopped. The run is ${status}.`;
  const state = status === "complete" ? "Finished. The run is complete." : stopped;
  return `${[state, error_message].filter(Boolean).join(" ")}\nSee it with: ${commandHint(`show ${id}`)}`;
}

function describeTasks(runId: string, { ready, held, kept }: TaskList): string {
  const next =
    ready.length + kept.length > 0
      ? `A worker opens a task with: ${commandHint("task open ID --text")}`
      : `The run is not over, and has no new task yet. Ask again: ${commandHint(`task list ${runId}`)}`;
  return [
    next,
    ...ready.map(({ id, agent }) => `Ready: ${id} (${agent}).`),
    ...kept.map(({ id, agent }) => `Next in a batch: ${id} (${agent}). Open it if its worker is you, or has ended.`),
    ...held.map((task) => `A worker has ${task.id} (${task.agent}), and last called ${task.silent_seconds} s ago.`),
  ].join("\n");
}
