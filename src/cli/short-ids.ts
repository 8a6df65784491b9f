// A run can be named by the start of its id, in every command.
import type { Command } from "commander";
import { withService } from "./session.ts";

const SHORT_ID = /^[0-9a-f]{4,15}$/;
const RUN_OPTIONS = ["from", "followUp"];

export async function completeRunIds(program: Command, command: Command): Promise<void> {
  // Under `keys` and the like, an id is no run's.
  const names = command.parent === program ? ["run", "id"] : ["run"];
  for (const [index, argument] of command.registeredArguments.entries()) {
    if (names.includes(argument.name())) command.processedArgs[index] = await completed(command.processedArgs[index]);
  }
  for (const name of RUN_OPTIONS.filter((each) => command.getOptionValue(each))) {
    command.setOptionValue(name, await completed(command.getOptionValue(name)));
  }
}

async function completed(given: unknown): Promise<unknown> {
  if (typeof given !== "string" || !SHORT_ID.test(given)) return given;
  return withService((service) => service.completeId(given));
}
