import { expect } from "vitest";
import { startCli } from "./cli.ts";

/** The real `conductor serve` on a free port. `call` returns {status, headers, body}, with JSON parsed. */
export async function startServe(args, env) {
  const server = startCli(["serve", ...(args.includes("--port") ? [] : ["--port", "0"]), ...args], env);
  await expect.poll(() => server.output.stderr).toMatch(/http:\/\/[\d.]+:\d+/);
  const [url] = server.output.stderr.match(/http:\/\/[\d.]+:\d+/);

  async function call(method, path, body = undefined, headers = {}) {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { ...(body !== undefined && { "content-type": "application/json" }), ...headers },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    const isJson = response.headers.get("content-type")?.includes("json");
    return {
      status: response.status,
      headers: response.headers,
      body: await (isJson ? response.json() : response.text()),
    };
  }

  /** Waits until the run has that status, and returns it. */
  async function until(id, status, headers = {}) {
    const get = async () => (await call("GET", `/runs/${id}`, undefined, headers)).body;
    await expect.poll(get, { timeout: 90_000 }).toMatchObject({ status });
    return get();
  }

  return { ...server, url, call, until };
}
