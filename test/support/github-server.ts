import { execFileSync } from "node:child_process";
import { json } from "node:stream/consumers";
import { tempFolder } from "./folders.ts";
import { startServer } from "./http.ts";

/** The address of the stand-in's one repository, as a git remote. */
export const ORIGIN = "git@127.0.0.1:acme/notes.git";

/** Gives the repository an origin on the stand-in, whose pushes go to a folder. Returns a function that lists its refs. */
export function addOrigin(repo) {
  const bare = tempFolder();
  execFileSync("git", ["init", "--quiet", "--bare", bare]);
  repo.git("remote", "add", "origin", ORIGIN);
  repo.git("remote", "set-url", "--push", "origin", bare);
  return () => repo.git("ls-remote", bare);
}

/**
 * A stand-in for GitHub's API: {issues, pulls, reviews, requests, env}. It lists two issues a page. Set `failNext` to
 * "refuse" or to "lose the reply" for the next creation.
 */
export async function startGitHub({ isPrivate = true } = {}) {
  const github = { issues: [], pulls: [], reviews: [], requests: [], failNext: undefined };
  const { url } = await startServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, url);
    const send = (status, body, headers = {}) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    github.requests.push(`${request.method} ${pathname}`);
    if (request.headers.authorization !== "token test-token") return send(401, { message: "Bad credentials" });
    if (request.headers["x-github-api-version"] !== "2026-03-10") return send(410, { message: "Old API version" });
    if (pathname === "/repos/acme/notes") return send(200, { private: isPrivate, default_branch: "main" });

    const list = { pulls: github.pulls, reviews: github.reviews }[pathname.split("/").at(-1)] ?? github.issues;
    if (request.method === "GET") {
      const page = Number(searchParams.get("page") ?? 1);
      const matching = list.filter(({ state }) => state === "open" || searchParams.get("state") === "all");
      searchParams.set("page", String(page + 1));
      const more = matching.length > page * 2 ? { link: `<${url}${pathname}?${searchParams}>; rel="next"` } : {};
      return send(200, matching.slice(page * 2 - 2, page * 2), more);
    }
    const failure = github.failNext;
    github.failNext = undefined;
    if (failure === "refuse") return send(403, { message: "You have exceeded a secondary rate limit" });
    list.push({ ...(await json(request)), state: "open", html_url: `${url}${pathname}/${list.length + 1}` });
    return failure ? response.destroy() : send(201, list.at(-1));
  });
  return Object.assign(github, { env: { CONDUCTOR_GITHUB_URL: url, GITHUB_TOKEN: "test-token" } });
}
