import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { canTellConnections, listFromLsof, listFromProc, ownConnections } from "../../src/api/connections.ts";
import { click, openPage, see } from "../page/browser.ts";
import { tempFolder } from "../support/folders.ts";
import { describeWith } from "../support/programs.ts";
import { startServe } from "../support/serve.ts";

/** Only root can start a process under another account, so the server is told that it runs under one. */
function serveAsAnother(env) {
  const pretend = "--import=data:text/javascript,process.geteuid=()=>12345";
  return startServe(["--no-worker"], { ...env, CONDUCTOR_SEARCH: "web", NODE_OPTIONS: pretend });
}

describeWith(["curl", "lsof"], "a server with no keys", () => {
  test("refuses another account everything but its health, unless that has the token", async () => {
    const CONDUCTOR_HOME = tempFolder();
    const { call, url, child, finished } = await serveAsAnother({ CONDUCTOR_HOME });
    const file = join(CONDUCTOR_HOME, `serve-${new URL(url).port}.token`);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    const withToken = { authorization: `Bearer ${readFileSync(file, "utf8")}` };
    const { run_id } = (await call("POST", "/runs", { topic: "Tides" }, withToken)).body;

    const refused = await Promise.all([
      call("GET", "/runs"),
      call("GET", "/runs", undefined, { authorization: `Bearer ${"0".repeat(48)}` }),
      call("DELETE", `/runs/${run_id}`),
      call("POST", "/runs", { topic: "Tides", budget: { cost_usd: 1000 } }),
      call("GET", "/metrics"),
      fetch(`${url}/v1/responses/resp_${run_id}`),
    ]);
    expect(refused.map(({ status }) => status)).toEqual(Array(6).fill(401));
    expect((await call("GET", "/health")).status).toBe(200);
    expect((await call("GET", "/runs", undefined, withToken)).body).toHaveLength(1);
    child.kill();
    await finished;
    expect(existsSync(file)).toBe(false);
  });

  test("answers its owner's plain curl and many connections at once, and prints no token", async () => {
    const { call, url, output } = await startServe(["--no-worker"], { CONDUCTOR_HOME: tempFolder() });
    const mapped = url.replace("127.0.0.1", "[::ffff:127.0.0.1]");
    for (const address of [url, ...(existsSync("/proc/net/tcp6") ? [mapped] : [])]) {
      const curl = spawn("curl", ["-sf", "--noproxy", "*", "-H", "host: localhost", `${address}/api/v1/runs`]);
      expect(await once(curl, "exit")).toEqual([0, null]);
    }
    const replies = await Promise.all(Array.from({ length: 200 }, () => call("GET", "/runs")));
    expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([200]));
    expect(output.stderr).not.toContain("token");
  });

  test.each([
    ["/proc", listFromProc],
    ["lsof", listFromLsof],
  ])("%s tells an open connection of one's own from one that was closed after sending", async (_, list) => {
    expect(await canTellConnections(list)).toBe(true);
    const server = createServer({ allowHalfOpen: true }).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    const { port } = server.address() as { port: number };
    const sendAndExit = `net.connect(${port}, "127.0.0.1").write("GET", () => process.exit())`;
    const client = spawn(process.execPath, ["-e", sendAndExit]);
    const [[socket]] = await Promise.all([once(server, "connection"), once(client, "exit")]);
    expect(await ownConnections(port, list)(socket)).toBe(false);
    socket.destroy();
  });
});

describeWith(["chromium"], "the page of a server that cannot tell its owner", () => {
  test("opens from the printed address, or with the token pasted in", async () => {
    const { url, output } = await serveAsAnother({ CONDUCTOR_HOME: tempFolder() });
    const [printed, token] = /http\S+#token=(\S+)/.exec(output.stderr);
    const page = await openPage(url);
    await see(page, "answers only the account that started it");
    await page.goto(printed);
    await page.getByLabel("Topic").waitFor();
    expect(page.url()).toBe(`${url}/`);

    const other = await openPage(url);
    await other.getByLabel("Token").fill(token);
    await click(other, "Sign in");
    await other.getByLabel("Topic").waitFor();
  });
});
