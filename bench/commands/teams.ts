// What a build needs: a repository, a scripted model and a stand-in for GitHub.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startRepository } from "../../src/workspace/git/start.ts";
import { call, finish, scriptAgents } from "../../test/support/agents.ts";
import { buildScript, LIBRARY, write } from "../../test/support/scripted-build.ts";
import { serveScriptedModel } from "../../test/support/scripted-model.ts";
import { scratchFolder } from "../shared.ts";
import { listen } from "../world/web.ts";
import { type Sizes, upTo } from "./inputs.ts";

const ISSUES_PER_PAGE = 100;

const moduleText = (n: number): string =>
  upTo(40)
    .map((line) => `export const value${line} = ${n * line};\n`)
    .join("");

export function newRepository({ repositoryFiles }: Sizes): string {
  const modules = upTo(repositoryFiles).map((n) => [`lib/${n % 20}/module${n}.js`, moduleText(n)]);
  const cwd = scratchFolder({ ...LIBRARY, ...Object.fromEntries(modules) });
  startRepository(cwd, "Start");
  execFileSync("git", ["remote", "add", "origin", "git@127.0.0.1:acme/notes.git"], { cwd });
  return cwd;
}

/** A repository whose last commit adds modules. */
export function changedRepository(sizes: Sizes): string {
  const cwd = newRepository(sizes);
  for (const n of upTo(sizes.changedFiles)) writeFileSync(join(cwd, `lib/added${n}.js`), moduleText(n));
  execFileSync("git", ["add", "."], { cwd });
  const author = ["-c", "user.name=Bench", "-c", "user.email=bench@localhost"];
  execFileSync("git", [...author, "commit", "-m", "Add modules"], { cwd });
  return cwd;
}

/** Plays a build of a library, in which one problem is noted. It also answers the test message of `setup`. */
export function serveTeams({ changedFiles }: Sizes) {
  const script = buildScript();
  const { toolCalls } = script["engineering/engineer"] as ReturnType<typeof finish>;
  const writes = upTo(changedFiles).map((n) => write(`lib/new/module${n}.js`, moduleText(n)));
  const debt = call("note", { title: "Notes are joined twice", detail: "See render.", kind: "debt" });
  return serveScriptedModel(
    scriptAgents({
      ...script,
      "engineering/engineer": { toolCalls: [...writes, ...toolCalls] },
      "engineering/fresh-eyes": finish({ findings: [] }, debt),
      "review/*": finish({ summary: "Read it.", findings: [] }),
      "*": "OK.",
    }),
  );
}

/** It lists the same open issues whatever is filed, so that each repeat has an issue to file. */
export function serveGitHub({ knownIssues }: Sizes) {
  return listen((request, response) => {
    const url = new URL(request.url ?? "", `http://${request.headers.host}`);
    const send = (body: object, headers = {}) =>
      response.writeHead(200, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    if (!url.pathname.endsWith("/issues")) return send({ private: true, default_branch: "main" });
    if (request.method === "POST") return send({ html_url: `${url}/1` });

    const page = Number(url.searchParams.get("page") ?? 1);
    const issues = upTo(ISSUES_PER_PAGE).map((n) => ({ title: `Fault ${page}x${n} in the export`, state: "open" }));
    url.searchParams.set("page", String(page + 1));
    send(issues, page * ISSUES_PER_PAGE < knownIssues ? { link: `<${url}>; rel="next"` } : {});
  });
}
