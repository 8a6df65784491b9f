// A stand-in for OSV on loopback. It needs no test runner: `npx tsx test/support/advisory-server.ts [PORT]`.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

/** Invented advisories, by `name@version`. */
const SAMPLE = {
  "left-leaning@1.0.0": { id: "TEST-0001", severity: "HIGH", summary: "Runs its input.", fixed: "1.0.1" },
};

/** {url, queries, env, close}. Every package that `advisories` does not name is clean. */
export async function serveAdvisories(advisories = SAMPLE, port = 0) {
  const queries = [];
  function entriesFor(query) {
    const found = advisories[`${query.package.name}@${query.version}`];
    if (!found) return [];
    const { id, summary, severity, fixed } = found;
    const ranges = [{ type: "SEMVER", events: [{ introduced: "0" }, { fixed }] }];
    return [{ id, summary, database_specific: { severity }, affected: [{ package: query.package, ranges }] }];
  }
  function answer(path, body) {
    if (path === "/v1/query") return { vulns: entriesFor(body) };
    queries.push(...body.queries);
    const ids = body.queries.map((query) => entriesFor(query).map(({ id }) => ({ id })));
    return { results: ids.map((vulns) => (vulns.length > 0 ? { vulns } : {})) };
  }
  const server = createServer((request, response) => {
    json(request)
      .then((body) => response.end(JSON.stringify(answer(request.url, body))))
      .catch(() => response.writeHead(400).end());
  }).listen(port, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const close = () => void server.close().closeAllConnections();
  return { url, queries, env: { CONDUCTOR_ADVISORIES_URL: url }, close };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { url } = await serveAdvisories(SAMPLE, Number(process.argv[2] ?? 0));
  console.log(`CONDUCTOR_ADVISORIES_URL=${url}`);
}
