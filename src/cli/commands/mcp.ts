import { once } from "node:events";
import type { Command } from "commander";
import { stopSignal, withService } from "../session.ts";

export function addMcpCommand(program: Command): void {
  program
    .command("mcp")
    .description("serve the Model Context Protocol on standard input and output")
    .option("--host", "have the client do the work of its runs, unless a model is set up")
    .action((flags: { host?: boolean }) =>
      withService(async (service) => {
        const { serveMcp } = await import("../../mcp/server.ts");
        const server = serveMcp(service, flags);
        await Promise.race([once(process.stdin, "end"), stopSignal()]);
        await server.close();
      }),
    );
}
