// The commands that look at runs and change nothing.
import { writeFile } from "node:fs/promises";
import { type Command, Option } from "commander";
import type { RunFilter } from "../../engine/store/listing.ts";
import { RUN_STATUSES } from "../../engine/types.ts";
import { commandHint } from "../../package.ts";
import type { RunView } from "../../service/view.ts";
import type { Service } from "../../service.ts";
import { type RunFlags, wholeNumber } from "../options.ts";
import { clipped, note, print, printJson } from "../output.ts";
import { withService } from "../session.ts";

export function addInspectCommands(program: Command): void {
  program
    .command("runs")
    .description("list runs, newest first")
    .option("--limit <count>", "how many", wholeNumber(1, 100_000), 20)
    .option("--offset <count>", "how many to skip", wholeNumber(0, 1e9), 0)
    .addOption(new Option("--status <status>", "only these").choices(RUN_STATUSES))
    .option("--json", "print them as JSON")
    .action((flags: RunFilter & RunFlags) =>
      withService(async (service) => {
        const runs = await service.list(flags);
        if (flags.json) printJson(runs);
        else if (runs.length > 0) print(runs.map(summaryLine).join("\n"));
        else if (flags.status || flags.offset > 0) note("No runs match.");
        else note(`No runs. Start one with: ${commandHint('research "YOUR TOPIC"')}`);
      }),
    );

  program
    .command("show")
    .description("print a run's result, or one of its files")
    .argument("<id>")
    .argument("[file]", "a document, mockup or screenshot of the run")
    .option("-o, --output <file>", "write the report as .md, .json, .html, .docx or .pdf")
    .option("--json", "print the run as JSON")
    .action((id: string, file: string | undefined, flags: RunFlags) =>
      withService((service) => (file ? showFile(service, id, file, flags) : showRun(service, id, flags))),
    );

  program
    .command("watch")
    .description("follow a run until it ends or asks a question")
    .argument("<id>")
    .option("-o, --output <file>", "write the report to a file")
    .option("--json", "print the run as JSON")
    .action((id: string, flags: RunFlags) =>
      withService(async (service) => (await import("../follow.ts")).watchInTerminal(service, id, flags)),
    );
}

function summaryLine({ id, status, kind, created_at, usage, topic, model }: RunView): string {
  const cost = usage.cost_usd === null || model === "host" ? "$?" : `$${usage.cost_usd.toFixed(2)}`;
  const started = new Date(created_at).toLocaleString("sv").slice(0, 16); // Swedish spells local time the ISO way.
  return [id, status.padEnd(9), kind.padEnd(8), started, cost.padStart(6), clipped(topic, 60)].join("  ");
}

async function showRun(service: Service, id: string, flags: RunFlags): Promise<void> {
  const { checkOutputFile, printResult } = await import("../result.ts");
  const run = await service.get(id);
  if (flags.output) await checkOutputFile(service, flags.output);
  if (!flags.json && !run.final_report) {
    const step = run.current_step ? ` (${run.current_step})` : "";
    const turns = (run.turns ?? []).map(({ team, reason }) => `${team}: ${reason}`);
    const lines = [...(run.research_plan ?? []), ...turns].map((line) => `- ${line}`);
    print([run.topic, `Status: ${run.status}${step}`, ...lines].join("\n"));
  }
  await printResult(service, run, flags);
  for (const warning of run.warnings) note(`Warning: ${warning}`, "yellow");
  const files = ["report", "check"].includes(run.view.result) ? [] : await service.attachments(id);
  if (files.length > 0) {
    note(`Files, for ${commandHint(`show ${id} FILE`)}:\n${files.map(({ name }) => `  ${name}`).join("\n")}`);
  }
  if (flags.output && !run.final_report) throw new Error(`Run ${id} has no report to write yet.`);
}

async function showFile(service: Service, id: string, name: string, { output }: RunFlags): Promise<void> {
  if (output) (await import("../result.ts")).checkWritable(output);
  const { content } = await service.attachment(id, name);
  if (output) await writeFile(output, content);
  else if (process.stdout.isTTY) print(new TextDecoder().decode(content));
  else process.stdout.write(content);
}
