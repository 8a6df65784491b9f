// A host's commands, for an agent that has only a shell.
import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import type { Command } from "commander";
import { type CallReply, type OpenedTask, PROSE, runOf } from "../../agents/host/types.ts";
import type { Image } from "../../agents/types.ts";
import { messageOf, UsageError } from "../../errors.ts";
import { commandHint } from "../../package.ts";
import type { Service } from "../../service.ts";
import { bullets, paragraphs } from "../../text.ts";
import { wholeNumber } from "../options.ts";
import { note, print, printJson } from "../output.ts";
import { withService } from "../session.ts";
import { addStatusCommand, describeState } from "./status.ts";

interface TextFlag {
  text?: boolean;
}

const JSON_ARGUMENT = "a JSON object; - reads standard input";

export function addTaskCommands(program: Command): void {
  const task = program.command("task").description("do the work of a run that has --model host");

  task
    .command("list")
    .description("print the ready tasks as JSON, and whether the run is working, waiting or over")
    .argument("<run>")
    .option("--wait <seconds>", "how long to wait for one", wholeNumber(0, 40), 30)
    .action((id: string, { wait }: { wait: number }) => withService((service) => list(service, id, wait)));

  task
    .command("open")
    .description("take a task, and print its lease, brief, tools and result schema as JSON")
    .argument("<id>")
    .option("--text", "print them as text to read")
    .action((id: string, flags: TextFlag) => withService((service) => open(service, id, flags)));

  task
    .command("call")
    .description("call one of a task's tools")
    .argument("<lease>")
    .argument("<tool>")
    .argument("[json]", JSON_ARGUMENT, "{}")
    .action(async (lease: string, tool: string, json: string) =>
      call(lease, tool, parsed(await argumentOrInput(json))),
    );

  task
    .command("finish")
    .description("hand in a task's result. An objection exits with 1")
    .argument("<lease>")
    .argument("[json]", JSON_ARGUMENT)
    .option("--text", "hand in prose as it is: the argument, or else standard input")
    .action(finish);

  addStatusCommand(task);
}

async function list(service: Service, id: string, waitSeconds: number): Promise<void> {
  const [{ ensureWorker }, { EXIT_CODES }] = await Promise.all([
    import("../../service/background.ts"),
    import("../result.ts"),
  ]);
  const tasks = await service.tasks.list(id, { waitSeconds, keepWorking: () => ensureWorker(service) });
  const run = await service.get(id);
  printJson(tasks.ready);
  note(await describeState(service, run, tasks));
  if (tasks.ready.length === 0) process.exitCode = EXIT_CODES[run.status];
}

async function open(service: Service, id: string, { text }: TextFlag): Promise<void> {
  const { images, ...opened } = await service.tasks.open(id);
  const files = await saveImages(service, id, images);
  if (text) print(paragraphs(howToAnswer(opened), imageLines(files), "# Brief", opened.brief));
  else print(JSON.stringify({ ...opened, ...(files.length > 0 && { images: files }) }));
}

/** It goes before the brief, whose last lines say what is wanted, or that another page follows. */
function howToAnswer({ lease, tools, result_schema }: Omit<OpenedTask, "images">): string {
  const schema = JSON.stringify(result_schema);
  const finish = commandHint(`task finish ${lease}`);
  return paragraphs(
    `Lease: ${lease}`,
    "# Tools",
    `Call one with: ${commandHint(`task call ${lease} TOOL 'JSON'`)}`,
    bullets(tools.map((tool) => `${tool.name}: ${tool.description}\n  Input: ${JSON.stringify(tool.input_schema)}`)),
    "# Result",
    schema === JSON.stringify(PROSE)
      ? `Hand in your text as it is, with no JSON, on standard input: ${finish} --text`
      : `Hand in JSON on standard input: ${finish} -\nIts result_schema: ${schema}`,
  );
}

async function finish(lease: string, given: string | undefined, { text }: TextFlag): Promise<void> {
  if (given === undefined && !text) throw new UsageError("Give the result as JSON, or prose with --text.");
  const result = await argumentOrInput(given ?? "-");
  if (text && !result.trim()) throw new UsageError("The text is empty, so nothing was sent.");
  await call(lease, "finish", text ? result : parsed(result));
}

const argumentOrInput = async (given: string): Promise<string> => (given === "-" ? readAll(process.stdin) : given);
const imageLines = (files: string[]): string => files.map((file) => `Image to look at: ${file}`).join("\n");

async function call(lease: string, tool: string, input: unknown): Promise<void> {
  await withService(async (service) => {
    const { text, images, failed }: CallReply = await service.tasks.call(lease, tool, input);
    print(`${text}\n${imageLines(await saveImages(service, lease, images))}`);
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
