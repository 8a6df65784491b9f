// A host's commands, for an agent that has only a shell.
import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import type { Command } from "commander";
import { type CallReply, runOf } from "../../agents/host/types.ts";
import type { Image } from "../../agents/types.ts";
import { ACTIVE } from "../../engine/types.ts";
import { messageOf, UsageError } from "../../errors.ts";
import { commandHint } from "../../package.ts";
import type { Service } from "../../service.ts";
import { wholeNumber } from "../options.ts";
import { note, print, printJson } from "../output.ts";
import { withService } from "../session.ts";

const JSON_ARGUMENT = "a JSON object; - reads standard input";

export function addTaskCommands(program: Command): void {
  const task = program.command("task").description("do the work of a run that has --model host");

  task
    .command("list")
    .description("print the ready tasks as JSON, and what to do next")
    .argument("<run>")
    .option("--wait <seconds>", "how long to wait for one", wholeNumber(0, 40), 30)
    .action((id: string, { wait }: { wait: number }) => withService((service) => list(service, id, wait)));

  task
    .command("open")
    .description("take a task, and print its lease, brief, tools and result schema as JSON")
    .argument("<id>")
    .action((id: string) =>
      withService(async (service) => {
        const { images, ...opened } = await service.tasks.open(id);
        const files = await saveImages(service, id, images);
        print(JSON.stringify({ ...opened, ...(files.length > 0 && { images: files }) }));
      }),
    );

  task
    .command("call")
    .description("call one of a task's tools")
    .argument("<lease>")
    .argument("<tool>")
    .argument("[json]", JSON_ARGUMENT, "{}")
    .action((lease: string, tool: string, json: string) => call(lease, tool, json));

  task
    .command("finish")
    .description("hand in a task's result. An objection exits with 1")
    .argument("<lease>")
    .argument("<json>", JSON_ARGUMENT)
    .action((lease: string, json: string) => call(lease, "finish", json));
}

async function list(service: Service, id: string, waitSeconds: number): Promise<void> {
  const [{ ensureWorker }, { EXIT_CODES }, { describeOptions, describeQuestion }] = await Promise.all([
    import("../../service/background.ts"),
    import("../result.ts"),
    import("../../service/question.ts"),
  ]);
  const { ready, held } = await service.tasks.list(id, { waitSeconds, keepWorking: () => ensureWorker(service) });
  const { status, question, error_message } = await service.get(id);
  printJson(ready);
  for (const task of held)
    note(`A worker has ${task.id} (${task.agent}), and last called ${task.silent_seconds} s ago.`);
  if (ready.length > 0) return;
  process.exitCode = EXIT_CODES[status];
  if (ACTIVE.includes(status)) return note("The run is at work, and no task is ready. List them again.");
  if (!question) return note(`The run is ${status}. ${error_message ?? ""}\nSee it with: ${commandHint(`show ${id}`)}`);
  note(`${await describeQuestion(service, id, question)}\n\n${describeOptions(question)}\n`);
  note(`The run waits for the user, who answers in their own terminal with: ${commandHint(`answer ${id}`)}`);
}

async function call(lease: string, tool: string, json: string): Promise<void> {
  const input = parsed(json === "-" ? await readAll(process.stdin) : json);
  await withService(async (service) => {
    const { text, images, failed }: CallReply = await service.tasks.call(lease, tool, input);
    print([text, ...(await saveImages(service, lease, images)).map((file) => `Image to look at: ${file}`)].join("\n"));
    if (failed) process.exitCode = 1;
  });
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new UsageError(`That is not JSON, so nothing was sent. ${messageOf(error)}`);
  }
}

/** A terminal shows no images, so they go where the agent's own viewer can open them. */
async function saveImages(service: Service, taskOrLease: string, images: Image[]): Promise<string[]> {
  const { runFolder } = await import("../../service/control.ts");
  const folder = join(runFolder(service.settings(), runOf(taskOrLease)), "tasks");
  return Promise.all(
    images.map(async ({ mediaType, base64 }) => {
      const file = join(folder, `${randomUUID()}.${mediaType.split("/")[1]}`);
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await writeFile(file, base64, "base64");
      return file;
    }),
  );
}
