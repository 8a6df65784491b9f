// Each route, on a server that is already running. The time is until the last byte of the reply.
import { EXPORT_FORMATS } from "../../src/service/export.ts";
import { IDEA } from "../../test/support/scripted-build.ts";
import { QUERY } from "./inputs.ts";
import { type Row, type Scene, timed } from "./scene.ts";

type Server = keyof Scene["servers"];
type Part<Value> = (scene: Scene) => Value | Promise<Value>;

interface Request {
  server?: Server;
  /** Fills `{id}`. */
  id?: Part<string>;
  body?: Part<object>;
  /** For a route with more to fill in. */
  path?: Part<string>;
}

async function send(origin: string, method: string, path: string, body?: string): Promise<string> {
  const reply = await fetch(origin + path, { method, body, headers: { "content-type": "application/json" } });
  if (!reply.ok) throw new Error(`${method} ${path} answered ${reply.status}: ${await reply.text()}`);
  return reply.text();
}

/** A row's name is its method and path, and then any remark. */
function rowsUnder(prefix: string, requests: Record<string, Request>): Record<string, Row> {
  const rows = Object.entries(requests).map(([name, { server = "main", id, body, path }]): [string, Row] => {
    const [method = "", pattern = "", ...remark] = name.split(" ");
    const row: Row = async (scene) => {
      const { origin } = await scene.servers[server]();
      const filled = ((await path?.(scene)) ?? pattern).replace("{id}", (await id?.(scene)) ?? "");
      const json = body && JSON.stringify(await body(scene));
      return timed(() => send(origin, method, prefix + filled, json));
    };
    return [[method, prefix + pattern, ...remark].join(" "), row];
  });
  return Object.fromEntries(rows);
}

const ofReport: Request = { id: ({ report }) => report() };
const ofBuild: Request = { server: "builds", id: ({ built }) => built() };
const ofCopy = (status: Parameters<Scene["copyOfReport"]>[0]): Request => ({
  id: (scene) => scene.copyOfReport(status),
});
const withUpload = ({ upload }: Scene) => ({ topic: QUERY, uploads: [{ name: "notes.txt", content: upload() }] });

const API = rowsUnder("/api/v1", {
  "GET /health": {},
  "GET /ready": {},
  "GET /server": {},
  "GET /runs": {},
  "GET /runs?search=nowhere": {},
  "POST /runs": { body: () => ({ topic: QUERY }) },
  "POST /runs with a file": { body: withUpload },
  "POST /runs with an idea": { server: "builds", body: () => ({ idea: IDEA }) },
  "GET /runs/{id}": ofReport,
  "GET /runs/{id}/events": ofReport,
  "GET /runs/{id}/steps": ofReport,
  "GET /runs/{id}/steps/{step}": {
    ...ofReport,
    path: async ({ main, report }) => `/runs/{id}/steps/${(await main.service.steps(await report())).at(-1)?.id}`,
  },
  "GET /runs/{id}/files": ofReport,
  "GET /runs/{id}/files/report.json": ofReport,
  "GET /runs/{id}/graph": ofReport,
  ...Object.fromEntries(EXPORT_FORMATS.map((format) => [`GET /runs/{id}/report?format=${format}`, ofReport])),
  "GET /runs/{id}/graph of a build": ofBuild,
  "GET /runs/{id}/events of a build": ofBuild,
  "GET /runs/{id}/diff": ofBuild,
  "POST /runs/{id}/answer": { id: ({ waitingRun }) => waitingRun(), body: () => ({ answer: "approve" }) },
  "POST /runs/{id}/messages": { ...ofBuild, id: ({ workingBuild }) => workingBuild(), body: () => ({ text: "Hello" }) },
  "POST /runs/{id}/cancel": ofCopy("pending"),
  "POST /runs/{id}/resume": ofCopy("cancelled"),
  "DELETE /runs/{id}": ofCopy("complete"),
});

function askingOfFile(options: object): Part<object> {
  return ({ upload }) => {
    const file = { type: "input_file", filename: "notes.txt", file_data: upload() };
    const content = [{ type: "input_text", text: QUERY }, file];
    return { model: "conductor", input: [{ role: "user", content }], ...options };
  };
}

const RESPONSES = rowsUnder("/v1", {
  "POST /responses in the background": { body: askingOfFile({ background: true }) },
  "POST /responses to the report": { server: "working", body: askingOfFile({}) },
  "POST /responses streamed to the report": { server: "working", body: askingOfFile({ stream: true }) },
  "GET /responses/resp_{id}": ofReport,
  "GET /responses/resp_{id}?stream=true": ofReport,
  "POST /responses/resp_{id}/cancel": ofCopy("pending"),
  "DELETE /responses/resp_{id}": ofCopy("complete"),
});

const PAGES = rowsUnder("", {
  "GET /": {},
  "GET /runs/{id}": ofReport,
  "GET /assets/{script}": {
    path: async ({ servers }) => `${/\/assets\/[^"]+\.js/.exec(await send((await servers.main()).origin, "GET", "/"))}`,
  },
  "GET /mockup-frame": {},
  "GET /docs": {},
  "GET /openapi.json": {},
  "GET /metrics": {},
  "GET /queues": { server: "cluster" },
  "GET /queues/api/queues?activeQueue=runs&status=waiting": { server: "cluster" },
});

const followLive: Row = async (scene) => {
  const { origin } = await scene.servers.working();
  const body = JSON.stringify({ topic: scene.topic, words: scene.sizes.reportWords, budget: { tokens: 1e6 } });
  const { poll_url } = JSON.parse(await send(origin, "POST", "/api/v1/runs", body));
  return timed(async () => {
    const events = await send(origin, "GET", `${poll_url}/events`);
    if (!events.includes('"run.complete"')) throw new Error(`The run did not complete: ${events.slice(-300)}`);
  });
};

export const ROUTES = { ...API, "GET /api/v1/runs/{id}/events of a live run": followLive, ...RESPONSES, ...PAGES };
