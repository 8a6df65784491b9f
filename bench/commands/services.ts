// Each route and MCP tool, on a server that is already running.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { packagePath } from "../../src/package.ts";
import { median, type Variables } from "../shared.ts";
import type { Figures } from "./terminal.ts";

const USUAL = { storedRuns: 100, uploadBytes: 200_000 };
const PROGRAM = packagePath("bin/conductor.js");

async function timed(request: (count: number) => Promise<unknown>, repeats = 7): Promise<{ ms: number }> {
  const times: number[] = [];
  for (let count = 0; count < repeats; count++) {
    const started = performance.now();
    await request(count);
    times.push(performance.now() - started);
  }
  return { ms: median(times) };
}

export async function timeApi(scale: number, id: string, settings: Variables): Promise<Figures> {
  const env = { PATH: process.env.PATH, ...settings };
  const server = spawn(process.execPath, [PROGRAM, "serve", "--no-worker", "--port", "0"], { env });
  try {
    const [greeting] = await once(server.stderr, "data");
    server.stderr.resume();
    server.stdout.resume();
    return await timeRoutes(String(/http:\/\/[\d.]+:\d+/.exec(greeting)), scale, id);
  } finally {
    server.kill();
  }
}

async function timeRoutes(origin: string, scale: number, id: string): Promise<Figures> {
  async function call(method: string, path: string, body?: object): Promise<string> {
    const headers = { "content-type": "application/json" };
    const reply = await fetch(origin + path, { method, headers, body: body && JSON.stringify(body) });
    if (!reply.ok) throw new Error(`${method} ${path} answered ${reply.status}: ${await reply.text()}`);
    return reply.text();
  }
  const queued: string[] = [];
  const start = async (body: object) => queued.push(JSON.parse(await call("POST", "/api/v1/runs", body)).run_id);
  const uploads = [{ name: "notes.txt", content: btoa("word ".repeat((USUAL.uploadBytes * scale) / 5)) }];
  const figures: Figures = {
    "POST /runs with a file": await timed(() => start({ topic: "Tides", uploads })),
    "POST /runs": await timed((count) => start({ topic: `Tides ${count}` }), USUAL.storedRuns * scale),
    "POST /v1/responses": await timed(() =>
      call("POST", "/v1/responses", { model: "conductor", input: "Tides", background: true }),
    ),
  };
  for (const action of ["cancel", "resume"]) {
    figures[`POST /runs/{id}/${action}`] = await timed((n) => call("POST", `/api/v1/runs/${queued[n]}/${action}`, {}));
  }
  figures["DELETE /runs/{id}"] = await timed((count) => call("DELETE", `/api/v1/runs/${queued[count]}`));

  const [step] = JSON.parse(await call("GET", `/api/v1/runs/${id}/steps`));
  const reports = ["md", "json", "html", "docx", "pdf"].map((format) => `/report?format=${format}`);
  const ofRun = ["", "/events", "/steps", "/steps/{step}", "/files", "/files/report.json", "/graph", ...reports];
  const general = ["/health", "/ready", "/server", "/openapi.json", "/docs", "/runs", "/runs?search=nowhere"];
  for (const route of [...general, ...ofRun.map((end) => `/runs/{id}${end}`)]) {
    const path = `/api/v1${route.replace("{id}", id).replace("{step}", step.id)}`;
    figures[`GET ${route}`] = await timed(() => call("GET", path), route.endsWith("pdf") ? 3 : 7);
  }
  for (const path of ["/", "/metrics"]) figures[`GET ${path}`] = await timed(() => call("GET", path));
  return figures;
}

export async function timeTools(run_id: string, settings: Variables): Promise<Figures> {
  const client = new Client({ name: "bench", version: "1" });
  const env = settings as Record<string, string>;
  const transport = new StdioClientTransport({ command: process.execPath, args: [PROGRAM, "mcp"], env });
  const figures: Figures = { "MCP start": await timed(() => client.connect(transport), 1) };
  for (const [name, input] of Object.entries({ runs: {}, status: { run_id }, result: { run_id } })) {
    figures[`MCP ${name}`] = await timed(async () => {
      const { isError, content } = await client.callTool({ name, arguments: input });
      if (isError) throw new Error(JSON.stringify(content));
    });
  }
  await client.close();
  return figures;
}
