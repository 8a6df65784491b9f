import type { Command } from "commander";
import { print, printJson } from "../output.ts";

const MARKS = { ok: "ok     ", missing: "missing", broken: "BROKEN " };

export function addDoctorCommand(program: Command): void {
  program
    .command("doctor")
    .description("say what works, and how to mend the rest")
    .option("--offline", "do not send the model a test message")
    .option("--json", "print the checks as JSON")
    .action(async ({ offline = false, json = false }) => {
      const { runChecks } = await import("../doctor/checks.ts");
      const checks = await runChecks({ offline });
      const ok = checks.every(({ status }) => status !== "broken");
      const width = Math.max(...checks.map(({ name }) => name.length));
      const lines = checks.map(({ name, status, detail }) => `${MARKS[status]}  ${name.padEnd(width)}  ${detail}`);
      if (json) printJson({ ok, checks });
      else print(lines.join("\n"));
      if (!ok) process.exitCode = 1;
    });
}
