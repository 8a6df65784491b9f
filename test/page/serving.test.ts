import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { packagePath } from "../../src/package.ts";
import { tempFolder } from "../support/folders.ts";
import { startServe } from "../support/serve.ts";

test("the page's files are compressed, and its routes describe the server and a run", async () => {
  const docs = tempFolder({ "tides.md": "Tides turn twice a day." });
  const { url, call } = await startServe(["--docs", docs, "--no-worker"], { CONDUCTOR_HOME: tempFolder() });
  const [script] = (await (await fetch(`${url}/runs/any/view`)).text()).match(/\/assets\/[\w-]+\.js/);
  const { headers } = await fetch(url + script);
  expect([headers.get("content-encoding"), headers.get("cache-control")]).toEqual([
    "gzip",
    expect.stringContaining("immutable"),
  ]);
  expect((await fetch(`${url}/assets/..%2F..%2Fmain.js`)).status).toBe(404);

  expect((await call("GET", "/server")).body).toMatchObject({ model: null, docs: [docs], web: "never", repos: [] });
  const id = (await call("POST", "/runs", { topic: "Tides" })).body.run_id;
  expect((await call("GET", `/runs/${id}/graph`)).body.edges).toContainEqual({
    from: "writer",
    to: "verifier",
    conditional: false,
  });
  expect((await call("GET", `/runs/${id}/diff`)).body).toMatchObject({ status: 409 });
});

test("every script and style, with the fonts for English, comes to under 200 KB compressed", () => {
  const sizes = readdirSync(packagePath("dist/web/assets"))
    .filter((name) => /\.(js|css|svg)$|-latin-(wght|400).*woff2$/.test(name))
    .map((name) => gzipSync(readFileSync(packagePath(`dist/web/assets/${name}`))).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(200_000);
});
