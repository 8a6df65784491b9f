// Each MCP tool, on a server that is already connected.
import { join } from "node:path";
import { IDEA } from "../../test/support/scripted-build.ts";
import { QUERY } from "./inputs.ts";
import { type Row, type Scene, timed } from "./scene.ts";

type Input = Record<string, unknown>;

function tool(name: string, inputOf: (scene: Scene) => Input | Promise<Input>, on: keyof Scene["clients"] = "main") {
  const row: Row = async (scene) => {
    const [client, input] = [await scene.clients[on](), await inputOf(scene)];
    return timed(async () => {
      const { isError, content } = await client.callTool({ name, arguments: input });
      if (isError) throw new Error(JSON.stringify(content));
    });
  };
  return [`MCP ${name}`, row] as const;
}

export const TOOLS = Object.fromEntries([
  tool("research", ({ docs }) => ({ topic: QUERY, docs: [docs()] })),
  tool("verify", ({ files }) => ({ file: join(files(), "report.md") })),
  tool("build", ({ repo }) => ({ idea: IDEA, repo: repo() }), "builds"),
  tool("runs", () => ({})),
  tool("status", async ({ report }) => ({ run_id: await report() })),
  tool("result", async ({ report }) => ({ run_id: await report() })),
  tool("answer", async ({ waitingRun }) => ({ run_id: await waitingRun() })),
  tool("message", async ({ workingBuild }) => ({ run_id: await workingBuild(), text: "Hello" }), "builds"),
  tool("cancel", async ({ copyOfReport }) => ({ run_id: await copyOfReport("pending") })),
  tool("resume", async ({ copyOfReport }) => ({ run_id: await copyOfReport("cancelled") })),
]);
