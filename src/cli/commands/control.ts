// The commands that change an existing run.
import { text as readAll } from "node:stream/consumers";
import type { Command } from "commander";
import { commandHint } from "../../package.ts";
import type { Service } from "../../service.ts";
import { limitsOf, type RunFlags, withRunOptions } from "../options.ts";
import { note, printJson } from "../output.ts";
import { withRun, withService } from "../session.ts";

export function addControlCommands(program: Command): void {
  program
    .command("answer")
    .description("answer a waiting run, or send a message to a working build")
    .argument("<id>")
    .argument("[text]", "an option's name or your own words; - reads standard input. Leave it out to see the question")
    .option("--detach", "go on in the background")
    .option("--json", "print the run as JSON")
    .action((id: string, text: string | undefined, flags: RunFlags) =>
      withService(async (service) => answer(service, id, text === "-" ? await readAll(process.stdin) : text, flags)),
    );

  const resume = program
    .command("resume")
    .description("continue a stopped or failed run, with another model or a larger budget if you like")
    .argument("<id>")
    .option("-o, --output <file>", "write the report to a file");
  withRunOptions(resume).action((id: string, flags: RunFlags) =>
    withRun(flags, (service, placement) => service.resume(id, limitsOf(flags), placement)),
  );

  program
    .command("cancel")
    .description("stop a run, in whichever process it is")
    .argument("<id>")
    .option("--json", "print the run as JSON")
    .action((id: string, flags: RunFlags) =>
      withService(async (service) => {
        const run = await service.cancel(id);
        if (flags.json) printJson(run);
        note(`Cancelled. Go on with: ${commandHint(`resume ${id}`)}`);
      }),
    );

  program
    .command("delete")
    .description("stop a run and remove its data")
    .argument("<id>")
    .option("--json", "print the outcome as JSON")
    .action((id: string, flags: RunFlags) =>
      withService(async (service) => {
        await service.delete(id);
        if (flags.json) printJson({ id, deleted: true });
        note(`Deleted ${id}.`);
      }),
    );
}

async function answer(service: Service, id: string, text: string | undefined, flags: RunFlags): Promise<void> {
  const { question } = await service.get(id);
  if (question) {
    const { runInTerminal } = await import("../follow.ts");
    return runInTerminal(service, flags, (placement) =>
      text === undefined ? service.get(id) : service.answer(id, text, { ...placement, questionId: question.id }),
    );
  }
  const run = await service.tell(id, text ?? "");
  if (flags.json) printJson(run);
  note("Sent. The conductor reads it before any agent's next turn.");
}
