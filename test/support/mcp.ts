import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { packagePath } from "../../src/package.ts";

/** The official client on the real command. `person` fills in forms; without one the client can show none. */
export async function connect(env, { person = undefined, mode = "legacy" } = {}) {
  const capabilities = person ? { elicitation: { form: {} } } : {};
  const client = new Client({ name: "test", version: "1" }, { capabilities, versionNegotiation: { mode } });
  if (person) client.setRequestHandler("elicitation/create", ({ params }) => person(params));
  const args = [packagePath("bin/conductor.js"), "mcp"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  onTestFinished(() => client.close());

  async function call(name, input, options = undefined) {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input }, options);
    return isError ? { error: content[0].text } : (structuredContent ?? content[0].text);
  }
  return { client, call };
}
