import { execSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { validate } from "dockerfile-utils";
import Database from "libsql";
import { describe, expect, it, onTestFinished } from "vitest";
import { whyScansUnfinished } from "../../src/build/teams/security/pentest.ts";
import { injectionSuspicions } from "../../src/build/teams/security/scans.ts";
import { packagePath } from "../../src/package.ts";
import { commandFor, Scan } from "../../src/workspace/scanners/commands.ts";
import { openGateway } from "../../src/workspace/scanners/gateway.ts";
import { missingScanners, openScanners } from "../../src/workspace/scanners/scanners.ts";
import { tempFolder } from "../support/folders.ts";
import { startServer } from "../support/http.ts";
import { describeWith } from "../support/programs.ts";
import { settingsWith } from "./support.ts";

const { signal } = new AbortController();

describeWith(["bwrap", "nmap", "ffuf", "sqlmap", "wapiti"], "the host's scanners", () => {
  it("find flaws as the signed-in account, and follow no redirect out of scope", async () => {
    const db = new Database(":memory:");
    db.exec("create table fruit (name); insert into fruit values ('green apple'), ('pear')");
    let strayed = 0;
    const outside = await startServer((_, response) => response.end(String(++strayed)));
    const app = await startServer(({ url, headers }, response) => {
      const { pathname, searchParams } = new URL(`http://app${url}`);
      const send = (status, body) => response.writeHead(status, { "content-type": "text/html" }).end(body);
      if (headers.cookie !== "sid=1") return send(401, "Sign in");
      if (pathname === "/") return response.writeHead(302, { location: outside.url }).end();
      if (pathname !== "/admin") return send(404, "No");
      const q = searchParams.get("q") ?? "";
      try {
        const rows = db.prepare(`select name from fruit where name like '%${q}%'`).all();
        send(200, `<html><body><h1>${q}</h1>${rows.map(({ name }) => `<p>${name}</p>`).join("")}</body></html>`);
      } catch {
        send(500, "Failed");
      }
    });
    const scanners = await openScanners(settingsWith(), signal);
    const target = { origin: app.url, disposable: true, headers: { cookie: "sid=1" } };
    const path = "/admin?q=e";
    const scans = [
      { tool: "sqlmap", path },
      { tool: "wapiti", path },
      { tool: "ffuf", path: "/FUZZ" },
      { tool: "nmap" },
    ];
    const records = await Promise.all(scans.map(async (scan) => ({ scan, ...(await scanners.scan(scan, target)) })));

    expect(records.map(({ outcome }) => outcome)).toEqual(Array(4).fill("finished"));
    expect(injectionSuspicions(records)).toMatchObject([
      { title: "SQL injection at /admin through q (GET)" },
      {
        title: "Cross-site scripting at /admin through q",
        replay: { steps: [{}, {}, { lacks: expect.stringContaining("probe") }] },
      },
    ]);
    expect(records[1].output).not.toMatch(/Downloading/);
    expect(records[2].output).toMatch(/admin +\[Status: 200/);
    expect(records[3].output).toContain(outside.url);
    expect([strayed, scanners.place]).toEqual([0, expect.stringContaining("host's scanners ran in the sandbox")]);
  });

  it("count as unreached when the target never answers, although they exit 0", async () => {
    const mute = await startServer((incoming) => incoming.destroy());
    const scanners = await openScanners(settingsWith(), signal);
    const result = await scanners.scan({ tool: "ffuf", path: "/FUZZ" }, { origin: mute.url, disposable: true });
    expect(result).toMatchObject({ outcome: "unreached", answered: 0 });
  });
});

describe("a scan", () => {
  it.each(["http://other.invalid/", "//other.invalid", "@other.invalid", "--os-shell", "/a b", "/a\nb", "/\\a"])(
    "cannot take %j as its path",
    (path) => expect(Scan.safeParse({ tool: "sqlmap", path }).success).toBe(false),
  );

  it("sends a live site only reads, slowly, and nothing that names another host", async () => {
    const seen = [];
    const site = await startServer(({ method, url }, response) => response.end(String(seen.push(`${method} ${url}`))));
    const gateway = await openGateway({ origin: site.url, disposable: false });
    onTestFinished(gateway.close);
    const send = (method, path) =>
      new Promise((resolve) => {
        request({ host: "127.0.0.1", port: gateway.port, method, path }, (reply) =>
          resolve(reply.resume().statusCode),
        ).end();
      });
    const refused = [
      send("POST", "/"),
      send("DELETE", "/1"),
      send("GET", "/1?action=delete"),
      send("GET", `${site.url}/`),
    ];
    expect(await Promise.all(refused)).toEqual([403, 403, 403, 403]);
    const start = performance.now();
    await Promise.all([1, 2, 3].map(() => send("GET", "/")));
    expect(performance.now() - start).toBeGreaterThan(180);
    expect([seen.length, gateway.tally().answered]).toEqual([3, 3]);
    expect(commandFor({ tool: "wapiti", path: "/" }, 1, false).join(" ")).toContain("--module sql --endpoint");
  });

  it("names the scanners that are missing", async () => {
    expect(await missingScanners(settingsWith({ PATH: tempFolder() }))).toEqual(["nmap", "ffuf", "sqlmap", "wapiti"]);
  });
});

describe("a container engine", () => {
  /** A script in the engine's place. It logs its arguments, has no image, and fetches one page through the mounted socket. */
  function standIn(buildExitCode) {
    const folder = tempFolder({
      docker: `#!${process.execPath}
const args = process.argv.slice(2);
require("fs").appendFileSync(__dirname + "/log", args.join(" ") + "\\n");
process.exitCode = { image: 1, build: ${buildExitCode} }[args[0]];
const volume = /--volume=(.+):.gateway/.exec(args.join(" "));
if (volume) require("http").get({ socketPath: volume[1] + "/socket", agent: false }, (reply) => reply.pipe(process.stdout));`,
    });
    chmodSync(join(folder, "docker"), 0o755);
    const settings = settingsWith({ CONDUCTOR_CONTAINER_ENGINE: join(folder, "docker") });
    return { settings, log: () => readFileSync(join(folder, "log"), "utf8").trim().split("\n") };
  }

  it("builds our image, and runs it with no network and one socket to the target", async () => {
    const { settings, log } = standIn(0);
    const app = await startServer((_, response) => response.end("from the app"));
    const scanners = await openScanners(settings, signal);
    const result = await scanners.scan({ tool: "nmap" }, { origin: app.url, disposable: true });
    expect([scanners.place, result.outcome, result.output]).toEqual([
      expect.stringContaining("Kali"),
      "finished",
      "from the app",
    ]);
    const [, , build, run] = log();
    expect(build).toMatch(/^build --tag localhost\/conductor-kali:\w{12} \S+docker\/kali$/);
    expect(run).toMatch(/^run --rm --pull=never \S+ --network=none --read-only \S+ --cap-drop=ALL /);
    expect(run).toMatch(/:\/gateway:ro localhost\/conductor-kali:\w{12} (\d+) 90 nmap .* -p \1 .* 127\.0\.0\.1$/);
    expect(run.match(/--volume/g)).toHaveLength(1);
  });

  it("is given a Dockerfile that a linter accepts", () => {
    expect(validate(readFileSync(packagePath("docker/kali/Dockerfile"), "utf8"))).toEqual([]);
  });

  it("is given an image whose programs have lost their file capabilities", () => {
    const [, step] = /^RUN (getcap.*)$/m.exec(readFileSync(packagePath("docker/kali/Dockerfile"), "utf8"));
    const programs = tempFolder({
      getcap: '#!/bin/sh\necho "/usr/lib/nmap/nmap cap_net_admin,cap_net_raw=eip"; echo "/usr/bin/ping cap_net_raw=ep"',
      setcap: '#!/bin/sh\necho "$@"',
    });
    for (const name of ["getcap", "setcap"]) chmodSync(join(programs, name), 0o755);
    const env = { PATH: `${programs}:/usr/bin:/bin` };
    expect(execSync(step, { env, encoding: "utf8" })).toBe("-r /usr/lib/nmap/nmap\n-r /usr/bin/ping\n");
  });

  it("gives way to the host's scanners when the image does not build, and says so", async () => {
    expect((await openScanners(standIn(1).settings, signal)).place).toMatch(/host's scanners.*did not build/);
  });
});

it("a scan that did not finish is no pass, unless a later one of its path did", () => {
  const scan = (path, outcome) => ({ scan: { tool: "sqlmap", path }, outcome, output: "" });
  expect(whyScansUnfinished([scan("/a?q=1", "cut short")])).toContain("sqlmap on /a was cut short");
  expect(whyScansUnfinished([scan("/a?q=1", "failed"), scan("/b?q=1", "finished")])).toContain("on /a failed");
  expect(whyScansUnfinished([scan("/a?q=1", "cut short"), scan("/a?q=2", "finished")])).toBeUndefined();
});
