import { Command, CommanderError } from "commander";
import { messageOf, UsageError } from "../errors.ts";
import { VERSION } from "../package.ts";
import { addBuildCommand } from "./commands/build.ts";
import { addControlCommands } from "./commands/control.ts";
import { addDemoCommand } from "./commands/demo.ts";
import { addDoctorCommand } from "./commands/doctor.ts";
import { addEvalCommand } from "./commands/eval.ts";
import { addHookCommand } from "./commands/hook.ts";
import { addInspectCommands } from "./commands/inspect.ts";
import { addIssuesCommand } from "./commands/issues.ts";
import { addKeysCommand } from "./commands/keys.ts";
import { addMcpCommand } from "./commands/mcp.ts";
import { addPruneCommand } from "./commands/prune.ts";
import { addReadCommand } from "./commands/read.ts";
import { addRecipeCommands } from "./commands/recipe.ts";
import { addResearchCommand } from "./commands/research.ts";
import { addReviewCommands } from "./commands/review.ts";
import { addSearchCommand } from "./commands/search.ts";
import { addServeCommand } from "./commands/serve.ts";
import { addSetupCommand } from "./commands/setup.ts";
import { addStatusCommand } from "./commands/status.ts";
import { addTaskCommands } from "./commands/task.ts";
import { addTeamCommand } from "./commands/team.ts";
import { addVerifyCommand } from "./commands/verify.ts";
import { addWorkerCommand } from "./commands/worker.ts";
import { note } from "./output.ts";
import { completeRunIds } from "./short-ids.ts";

const program = new Command("conductor")
  .description("Cited research reports and tested feature branches, from runs that survive a crash.")
  .version(VERSION)
  .hook("preAction", completeRunIds)
  .exitOverride();

addResearchCommand(program);
addBuildCommand(program);
addReviewCommands(program);
addTeamCommand(program);
addRecipeCommands(program);
addTaskCommands(program);
addStatusCommand(program);
addInspectCommands(program);
addControlCommands(program);
addIssuesCommand(program);
addReadCommand(program);
addSearchCommand(program);
addVerifyCommand(program);
addEvalCommand(program);
addServeCommand(program);
addWorkerCommand(program);
addMcpCommand(program);
addHookCommand(program);
addKeysCommand(program);
addPruneCommand(program);
addSetupCommand(program);
addDoctorCommand(program);
addDemoCommand(program);

// A reader such as `head` may close the pipe early, and that is no error.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") note(`Error: Cannot write the result: ${error.message}`);
  process.exit(error.code === "EPIPE" ? 0 : 1);
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    note(`Error: ${messageOf(error)}`);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}

// Calls that a stopped run abandoned must not keep the process alive. Pipes take their output first.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
process.exit();
