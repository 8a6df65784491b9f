import { json } from "node:stream/consumers";
import type { Command } from "commander";
import { loadSettings } from "../../settings.ts";
import { printJson } from "../output.ts";
import { withService } from "../session.ts";

export function addHookCommand(program: Command): void {
  program
    .command("hook")
    .description("answer an event of Claude Code's or Codex's, on standard input. The plugin calls this")
    .action(async () => {
      const { afterTool, beforeStop, beforeTool, HookEvent, followedRun } = await import("../../mcp/hooks.ts");
      const event = HookEvent.parse(await json(process.stdin));
      const reply = (output: object | undefined) => output && printJson(output);
      if (event.hook_event_name === "PreToolUse") reply(beforeTool(event));
      if (event.hook_event_name === "PostToolUse") afterTool(event, loadSettings());
      const runId = event.hook_event_name === "Stop" && followedRun(event, loadSettings());
      if (runId) await withService(async (service) => reply(await beforeStop(event, service, runId)));
    });
}
