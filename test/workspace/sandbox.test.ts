import { execFileSync, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packagePath } from "../../src/package.ts";
import { sandboxRefusal } from "../../src/workspace/sandbox/canaries.ts";
import { findRegistries } from "../../src/workspace/sandbox/registries.ts";
import { runSandboxed } from "../../src/workspace/sandbox/sandbox.ts";
import { seatbeltProfile } from "../../src/workspace/sandbox/seatbelt.ts";
import { findToolchain } from "../../src/workspace/sandbox/toolchain.ts";
import { openWorkspace } from "../../src/workspace/workspace.ts";
import { tempFolder } from "../support/folders.ts";
import { startServer } from "../support/http.ts";
import { describeWith, requireProgram } from "../support/programs.ts";
import { makeRepository, openTestWorkspace } from "../support/repository.ts";

const anyTests = { command: "true", format: "tap" };
const uniqueSleep = () => `sleep 600.${randomInt(1e9)}`;
const running = (command) =>
  execFileSync("ps", ["-eo", "args"], { encoding: "utf8" })
    .split("\n")
    .filter((line) => line === command);
const nodeScript = (script) => ["--import=tsx", "--input-type=module", "--eval", script];

function refusalWithPrograms(folder) {
  const script = `import { sandboxRefusal } from "./src/workspace/sandbox/canaries.ts"; console.log(await sandboxRefusal())`;
  const options = { cwd: packagePath(""), env: { PATH: folder, TMPDIR: folder }, encoding: "utf8" };
  return execFileSync(process.execPath, nodeScript(script), options);
}

describeWith(["git", "bwrap", "curl", "ps"], "the sandbox", () => {
  test("works here, and says what to install where it is missing", async () => {
    expect(await sandboxRefusal()).toBeUndefined();
    expect(refusalWithPrograms(tempFolder())).toContain("apt install bubblewrap");
  });

  test.each([
    ["the network", "--share-net", /a test command reached a server on this machine\./],
    ["reading", '--ro-bind "$HERE" "$HERE"', /a test command read a file outside it, and could not use its own/],
    ["writing", '--bind "$HERE" "$HERE"', /read a file outside it, and wrote a file outside it\./],
  ])("is refused when it leaves %s open", (_, flags, refusal) => {
    const folder = tempFolder();
    const opening = `for each; do shift; [ "$each" = --remount-ro ] && set -- "$@" ${flags}; set -- "$@" "$each"; done`;
    const lines = ["#!/bin/sh", `HERE=${folder}`, opening, `exec ${requireProgram("bwrap")} "$@"`];
    writeFileSync(join(folder, "bwrap"), lines.join("\n"), { mode: 0o755 });
    expect(refusalWithPrograms(folder)).toMatch(refusal);
  });

  test("hides the registry token of an installation that it shows", async () => {
    const installation = tempFolder({ "etc/npmrc": "_authToken=canary", "etc/other": "plain" });
    const command = ["sh", "-c", `cat ${installation}/etc/*`];
    const { output } = await runSandboxed({ command, read: [installation] }, { timeoutSeconds: 30 });
    expect(output).toBe("plain");
  });

  test("shows no other files, no keys and no other process, and a reviewer cannot write", async () => {
    const outside = tempFolder({ "private.txt": "private words" });
    const { workspace, repo } = await openTestWorkspace({ "a.txt": "a" }, undefined, {
      GEMINI_API_KEY: "key-of-the-user",
    });
    const { output } = await workspace.exec(
      `cat ${outside}/private.txt; touch ${outside}/new ${repo.dir}/new; env; ls /etc ..; test -e /proc/${process.pid}/fd/10 || echo unseen`,
    );
    expect(output).not.toMatch(/private words|key-of-the-user|shadow|^git$/m);
    expect(output).toContain("unseen");
    expect([...readdirSync(outside), ...readdirSync(repo.dir)]).not.toContain("new");
    expect((await workspace.exec("cat a.txt; echo b >a.txt", { readOnly: true })).output).toMatch(/^a.*Read-only/);
  });

  test("hides a checkout that lies inside a readable folder", async () => {
    const folder = tempFolder({ tool: "tool ", "app/.env": "secret", "app/objects/a": "object" });
    const command = ["sh", "-c", `cd ${folder}; cat tool app/.env app/objects/a 2>/dev/null`];
    const spec = { command, read: [`${folder}/app/objects`, folder], hide: [`${folder}/app`] };
    expect((await runSandboxed(spec, { timeoutSeconds: 60 })).output).toBe("tool object");
  });

  test("reaches only the ports that it is given", async () => {
    const [given, other] = await Promise.all(
      ["given", "other"].map((name) => startServer((_, reply) => reply.end(name))),
    );
    const spec = { command: ["curl", "-s", given.url, other.url], reach: [given.server.address().port] };
    expect(await runSandboxed(spec, { timeoutSeconds: 60 })).toMatchObject({ output: "given", exitCode: 7 });
  });

  test("takes a burst of output after a connection", async () => {
    const { url, server } = await startServer((_, reply) => reply.end());
    const command = ["sh", "-c", `curl -s ${url} && head -c 20000000 /dev/zero`];
    const result = await runSandboxed({ command, reach: [server.address().port] }, { timeoutSeconds: 60 });
    expect(result.exitCode).toBe(0);
  });

  test("set-up reaches the user's registry, and no file or variable of the repository adds another", async () => {
    const registry = await startServer((request, reply) => reply.end(`registry ${request.headers.authorization}\n`));
    const other = await startServer((_, reply) => reply.end("other server"));
    const HOME = tempFolder({ ".npmrc": `registry=http://name:secret@${registry.host}/\n` });
    const setup = [
      `curl -s "$NPM_CONFIG_REGISTRY"; curl -sp ${registry.url}; curl -sf ${other.url} || curl -sfp ${other.url}`,
    ];
    const recipe = { setup, test: anyTests, env: { CONDUCTOR_REGISTRIES: other.url } };
    const underNpx = { HOME, npm_execpath: "npm-cli.js", npm_config_registry: other.url, NPM_CONFIG_REGISTRY: "" };
    const { workspace } = await openTestWorkspace({ ".npmrc": `registry=${other.url}` }, recipe, underNpx);
    const { ok, output } = await workspace.setUp();
    expect(ok).toBe(false);
    expect(output).toContain("registry undefined\nregistry undefined\n");
    expect(output).toContain(`refused ${other.host}`);
    expect(output).not.toContain("other server");
    expect((await workspace.exec(`curl -s ${registry.url}`)).exitCode).toBe(7);
  });

  test("caps time and output, and leaves no detached process", async () => {
    const daemon = uniqueSleep();
    const shell = (script, timeoutSeconds) => runSandboxed({ command: ["sh", "-c", script] }, { timeoutSeconds });
    expect(await shell(`setsid ${daemon} & sleep 0.1; exit 3`, 60)).toMatchObject({ exitCode: 3, timedOut: false });
    expect(await shell(`setsid ${daemon} & sleep 600`, 0.3)).toMatchObject({ exitCode: null, timedOut: true });
    await expect.poll(() => running(daemon)).toEqual([]);
    const { output } = await shell("seq 1000000", 60);
    expect(output.length).toBeLessThan(210_000);
    expect(output).toMatch(/^1\n[^[]+\[\d+ characters cut\][^[]+1000000\n$/);
  });

  test("a killed Conductor leaves no process, and the next owner sweeps only its folder", async () => {
    const daemon = uniqueSleep();
    const repo = makeRepository({ "a.txt": "a" });
    const options = { runId: "r", repo: repo.dir, base: repo.head, settings: { CONDUCTOR_HOME: tempFolder() } };
    const script = `import { openWorkspace } from "./src/workspace/workspace.ts";
      await (await openWorkspace(${JSON.stringify(options)})).exec("setsid ${daemon} & ${daemon}")`;
    const child = spawn(process.execPath, nodeScript(script), { cwd: packagePath("") });
    onTestFinished(() => void child.kill("SIGKILL"));
    await expect.poll(() => running(daemon)).toHaveLength(2);
    const parent = join(options.settings.CONDUCTOR_HOME, "worktrees/r");
    const folder = join(parent, readdirSync(parent)[0]);
    await (await openWorkspace(options)).close();
    expect(existsSync(folder)).toBe(true);

    child.kill("SIGKILL");
    await expect.poll(() => running(daemon).length === 0 && child.signalCode).toBe("SIGKILL");
    await (await openWorkspace(options)).close();
    expect(existsSync(folder)).toBe(false);
  });
});

test("the toolchain is a program's installation, and never a project's folder", () => {
  const folder = tempFolder({
    "node/bin/node": "",
    "node/lib/x": "",
    "app/bin/tool": "",
    "app/lib/x": "",
    "app/.git/HEAD": "",
  });
  execFileSync("chmod", ["+x", "node/bin/node", "app/bin/tool"], { cwd: folder });
  const { read } = findToolchain(["tool && npm test"], { PATH: `${folder}/app/bin:${folder}/node/bin:.` });
  expect(read).toEqual([`${folder}/app/bin/tool`, `${folder}/node`]);
});

test("finds the registries in the user's own configuration", async () => {
  const HOME = tempFolder({
    ".npmrc": "@team:registry=https://npm.example.com/\r\n//npm.example.com/:_authToken=secret\r\n",
    ".config/pip/pip.conf": "[global]\nindex-url = https://name:secret@pip.example.com:8443/simple\n",
  });
  const { hosts, env } = await findRegistries({ HOME, GOPROXY: "https://go.example.com,direct" });
  expect(hosts).toEqual(expect.arrayContaining(["npm.example.com:443", "pip.example.com:8443", "go.example.com:443"]));
  expect(JSON.stringify(env)).not.toContain("secret");
});

test("the macOS profile quotes paths and closes the ports that were in use", () => {
  const netstat =
    "tcp4  0  0  127.0.0.1.5432  *.*  LISTEN\ntcp46  0  0  *.6000  *.*  LISTEN\nudp4  0  0  127.0.0.1.53  *.*\n";
  const profile = seatbeltProfile({ command: [], write: ['/work "a"'], reach: [6000] }, netstat);
  expect(profile).toContain('(subpath "/work \\"a\\"")');
  expect(profile.match(/\(deny network.*/g)).toEqual(
    [5432, 53].map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
  );
});

test("the macOS profile allows a command's own sockets, and no way to other processes' keys or the internet", () => {
  const profile = seatbeltProfile({ command: [], write: ["/work"] }, "");
  expect(profile.match(/\(remote .*/g)).toEqual([
    '(remote unix-socket (subpath "/work")))',
    '(remote ip "localhost:*"))',
  ]);
  expect(profile).toContain('network-inbound (local ip "*:*")');
  const sysctls = [...profile.matchAll(/sysctl-name-prefix "(.*?)"/g)].map(([, prefix]) => prefix);
  expect(["hw.ncpu", "kern.procargs2"].filter((name) => sysctls.some((each) => name.startsWith(each)))).toEqual([
    "hw.ncpu",
  ]);
  expect(profile).not.toContain("trustd");
  expect(seatbeltProfile({ command: [], checksCertificates: true }, "")).toContain("trustd");
});
