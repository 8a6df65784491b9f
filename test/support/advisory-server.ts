// A stand-in for OSV on loopback, closed when the test ends.
import { json } from "node:stream/consumers";
import { startServer } from "./http.ts";

/** Invented advisories, by `name@version`. */
const SAMPLE = {
  "left-leaning@1.0.0": { id: "TEST-0001", severity: "HIGH", summary: "Runs its input.", fixed: "1.0.1" },
};

/** {url, queries, env}. Every package that `advisories` does not name is clean. */
export async function startAdvisories(advisories = SAMPLE) {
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
  const { url } = await startServer((request, response) => {
    json(request)
      .then((body) => response.end(JSON.stringify(answer(request.url, body))))
      .catch(() => response.writeHead(400).end());
  });
  return { url, queries, env: { CONDUCTOR_ADVISORIES_URL: url } };
}
