import type { Command } from "commander";
import type { SetupOptions } from "../setup/setup.ts";

export function addSetupCommand(program: Command): void {
  program
    .command("setup")
    .description("choose a model and save its key; asks questions unless --model is given")
    .option("--model <name>", "google, anthropic, openai, PROVIDER:ID (also ollama:ID, compatible:ID), host or none")
    .option("--fast-model <name>", "a cheaper model for routine calls")
    .option("--url <address>", "the model server's base URL")
    .option("--key-stdin", "read the API key from standard input")
    .option("--search-key", "save only a Tavily key for web search, typed or piped in")
    .option("--no-check", "save without sending the model a test message")
    .option("--json", "print the result as JSON")
    .action(async (options: SetupOptions) => {
      const { setUp } = await import("../setup/setup.ts");
      await setUp(options);
    });
}
