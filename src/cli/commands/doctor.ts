import { type Command, Option } from "commander";
import { note, print, printJson } from "../output.ts";

const MARKS = { ok: "ok     ", missing: "missing", broken: "BROKEN " };

export function addDoctorCommand(program: Command): void {
  program
    .command("doctor")
    .description("say what works, and how to mend the rest")
    .option("--offline", "do not send the model a test message")
    .addOption(
      new Option("--full", "also try a structured reply, tool calls and an image on the model").conflicts("offline"),
    )
    .option("--json", "print the checks as JSON")
    .action(async ({ offline = false, full = false, json = false }) => {
      const { runChecks, runModelTrials } = await import("../doctor/checks.ts");
      const checks = await runChecks({ offline });
      const modelAnswers = checks.some(({ name, status }) => name === "Model" && status === "ok");
      if (full && modelAnswers) checks.push(...(await runModelTrials(note)));
      const ok = checks.every(({ status }) => status !== "broken");
      const width = Math.max(...checks.map(({ name }) => name.length));
      const lines = checks.map(({ name, status, detail }) => `${MARKS[status]}  ${name.padEnd(width)}  ${detail}`);
      if (json) printJson({ ok, checks });
      else print(lines.join("\n"));
      if (!ok) process.exitCode = 1;
    });
}
