import type { Command } from "commander";

export interface DemoFlags {
  dir?: string;
  json?: boolean;
}

export function addDemoCommand(program: Command): void {
  program
    .command("demo")
    .description("watch a whole build of an example app, with recorded model replies and no key")
    .option("--dir <folder>", "the demo's own data folder, with any teams of yours (default: a new temporary one)")
    .option("--json", "print the run as JSON")
    .action(async (flags: DemoFlags) => (await import("../demo.ts")).showDemo(flags));
}
