import { Command, CommanderError } from "commander";
import { messageOf, UsageError } from "../errors.ts";
import { VERSION } from "../package.ts";
import { addReadCommand } from "./commands/read.ts";
import { addSearchCommand } from "./commands/search.ts";

const program = new Command("conductor")
  .description("Cited research reports and tested feature branches, from runs that survive a crash.")
  .version(VERSION)
  .exitOverride();

addReadCommand(program);
addSearchCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    console.error(`Error: ${messageOf(error)}`);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}
