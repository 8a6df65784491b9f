import { json } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { addedCredentials } from "../../src/credentials/diff.ts";
import { idOf, inventoryAt } from "../../src/workspace/advisories/inventory.ts";
import { lookUp } from "../../src/workspace/advisories/osv.ts";
import { startAdvisories } from "../support/advisory-server.ts";
import { startServer } from "../support/http.ts";
import { settingsWith, TOKEN } from "./support.ts";

const inventoryOf = (files) =>
  inventoryAt({ listAt: async () => Object.keys(files), readAllAt: async () => new Map(Object.entries(files)) }, "");
const { signal } = new AbortController();

describe("the inventory", () => {
  it.each([
    [
      "package-lock.json",
      '{"packages":{"":{},"node_modules/a/node_modules/@s/b":{"version":"1.0.0"}}}',
      "npm @s/b 1.0.0",
    ],
    [
      "package-lock.json",
      '{"dependencies":{"a":{"version":"file:a","dependencies":{"b":{"version":"2.0.0"}}}}}',
      "npm b 2.0.0",
    ],
    ["pnpm-lock.yaml", "packages:\n  '@s/b@1.0.0(c@2.0.0)':\n    x: 1\n", "npm @s/b 1.0.0"],
    ["yarn.lock", '# yarn lockfile v1\n"@s/b@^1", "@s/b@~1":\n  version "1.2.0"\n', "npm @s/b 1.2.0"],
    ["yarn.lock", '# yarn lockfile v1\n"alias@npm:@s/b@^1":\n  version "1.2.0"\n', "npm @s/b 1.2.0"],
    [
      "yarn.lock",
      '__metadata:\n  version: 8\n"b@npm:^1":\n  version: 1.2.0\n  resolution: "b@npm:1.2.0"\n',
      "npm b 1.2.0",
    ],
    ["bun.lock", '{"packages": {"b": ["b@1.2.0", "", {}],}}', "npm b 1.2.0"],
    ["requirements.txt", "\uFEFFFlask[async]==2.0.1 ; x\r\n# note\r\n-r more.txt\r\n", "PyPI Flask 2.0.1"],
    ["uv.lock", '[[package]]\nname = "b"\nversion = "1.0"\n', "PyPI b 1.0"],
    [
      "Cargo.lock",
      '[[package]]\nname="own"\nversion="1"\n[[package]]\nname="b"\nversion="2"\nsource="r"\n',
      "crates.io b 2",
    ],
    ["go.mod", "module m\nrequire (\n\tx.test/b v1.2.3 // indirect\n)\n", "Go x.test/b 1.2.3"],
    ["Gemfile.lock", "GEM\n  specs:\n    b (1.2.3-x86_64-linux)\n      c (~> 1)\n", "RubyGems b 1.2.3"],
    ["composer.lock", '{"packages":[{"name":"s/b","version":"v1.0"}]}', "Packagist s/b v1.0"],
  ])("reads %s", async (file, text, id) => {
    const { dependencies, unchecked } = await inventoryOf({ [`app/${file}`]: text });
    expect([dependencies.map(idOf), unchecked]).toEqual([[id], []]);
  });

  it("keeps private packages out of what is sent, and names them", async () => {
    const packages = {
      "node_modules/@harbour/billing": { version: "1.0.0" },
      "node_modules/@open/dates": { version: "2.0.0", resolved: "https://mirror.example/dates-2.0.0.tgz" },
      "node_modules/merger-plan": { version: "3.0.0", resolved: "git+ssh://git@git.example/merger-plan.git" },
    };
    const python = (name, source) => `[[package]]\nname = "${name}"\nversion = "1.0"\nsource = { ${source} }\n`;
    const { dependencies, unchecked } = await inventoryOf({
      ".npmrc": "@harbour:registry=https://npm.example/\n@open:registry=https://registry.npmjs.org/\n",
      "package-lock.json": JSON.stringify({ packages }),
      "uv.lock": python("ours", 'editable = "."') + python("ledger", 'git = "x"') + python("flask", 'registry = "x"'),
    });
    expect(dependencies.map(idOf)).toEqual(["npm @open/dates 2.0.0", "PyPI flask 1.0"]);
    expect(unchecked.map(({ what }) => what.split(" ")[0])).toEqual(["@harbour/billing", "merger-plan", "ledger"]);
  });

  it("names what it cannot look up", async () => {
    const manifest = '{"dependencies":{"b":"^1.0.0"}}';
    const files = {
      "a/package.json": manifest,
      "c/package.json": manifest,
      "c/yarn.lock": "",
      "uv.lock": "[",
      "pom.xml": "",
    };
    expect((await inventoryOf(files)).unchecked.map(({ file }) => file)).toEqual([
      "pom.xml",
      "a/package.json",
      "uv.lock",
    ]);
  });
});

describe("advisories", () => {
  const many = Array.from({ length: 1200 }, (_, index) => ({ ecosystem: "npm", name: `p${index}`, version: "1.0.0" }));

  it("are found in any batch", async () => {
    const osv = await startAdvisories({ "p1100@1.0.0": { id: "TEST-1", severity: "MODERATE", fixed: "2.0.0" } });
    expect(await lookUp(many, settingsWith(osv.env), signal)).toMatchObject([
      { name: "p1100", advisories: [{ id: "TEST-1", rating: "medium", fixedIn: ["2.0.0"] }] },
    ]);
  });

  it("are read to their last page, under the registry's spelling, with versions for fixes", async () => {
    const ranges = [
      { type: "GIT", events: [{ fixed: "67c4b2cc98ae87cf1fa7df4f97fd81b40c79b895" }] },
      { type: "ECOSYSTEM", events: [{ fixed: "3.0.9" }] },
    ];
    const entry = (id) => ({ id, affected: [{ package: { name: "Flask.Cors" }, ranges }] });
    const pages = {
      first: { next_page_token: "second" },
      second: { vulns: [entry("TEST-1")], next_page_token: "third" },
      third: { vulns: [entry("TEST-2")] },
    };
    const pageFor = (query) => (query.package.name === "flask-cors" ? pages[query.page_token ?? "first"] : {});
    const { url } = await startServer(async (request, response) => {
      const body = await json(request);
      response.end(JSON.stringify(body.queries ? { results: body.queries.map(pageFor) } : pageFor(body)));
    });
    const dependency = { ecosystem: "PyPI", name: "Flask_Cors", version: "3.0.8" };
    const [found] = await lookUp([dependency], settingsWith({ CONDUCTOR_ADVISORIES_URL: url }), signal);
    expect(found.advisories).toMatchObject(["TEST-1", "TEST-2"].map((id) => ({ id, fixedIn: ["3.0.9"] })));
  });

  it("are not asked for with no dependencies, and an incomplete reply is no clean bill", async () => {
    let asked = 0;
    const { url } = await startServer((_, response) => response.end(JSON.stringify({ results: [], asked: ++asked })));
    const settings = settingsWith({ CONDUCTOR_ADVISORIES_URL: url });
    expect([await lookUp([], settings, signal), asked]).toEqual([[], 0]);
    await expect(lookUp(many, settings, signal)).rejects.toThrow(/could not be looked up/);
  });
});

describe("secrets", () => {
  it("are found only in added lines, with their place", () => {
    const diff = `diff --git a/a.js b/a.js\n--- a/a.js\n+++ b/a.js\n@@ -7,2 +7,2 @@\n ok("${TOKEN}")\n-gone("${TOKEN}")\n+use("${TOKEN}")\n`;
    expect(addedCredentials(diff)).toMatchObject([{ kind: "GitHub token", file: "a.js", line: 8 }]);
  });

  it("keep their line when the old file had no last line break", () => {
    const diff = `diff --git a/a b/a\n+++ b/a\n@@ -1 +1,2 @@\n-a\n\\ No newline at end of file\n+a\n+${TOKEN}\n`;
    expect(addedCredentials(diff)).toMatchObject([{ line: 2 }]);
  });
});
