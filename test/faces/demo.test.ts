import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { packagePath } from "../../src/package.ts";
import { runCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { describeWith } from "../support/programs.ts";

const tour = readFileSync(packagePath("docs/tour.md"), "utf8");

// .ci/run plays the demo with the browser and the scanners, which takes too long for here.
describeWith(["git", "bwrap"], "the demo", () => {
  test("builds with the tour's team, names the checks that cannot run, and leaves the user's data alone", async () => {
    const saved = [...tour.matchAll(/Save this as\s`\/tmp\/tour\/(\S+)`:\n\n```\w+\n(.*?)```/gs)];
    const dir = tempFolder(Object.fromEntries(saved.map(([, path, content]) => [path, content])));
    const env = { CONDUCTOR_HOME: tempFolder(), CONDUCTOR_BROWSER: "/absent", CONDUCTOR_MODEL: "openai:unused" };
    const { code, stderr, json } = await runCli(["demo", "--dir", dir, "--json"], env);
    expect(code, stderr).toBe(0);
    expect(stderr).toMatch(/^This is a demo\. The model's replies are recorded/);
    expect(stderr).toMatch(/Tests: 3 passed, 1 failed.*Tests: 4 passed/s);
    expect(stderr).toContain("Not run on this machine: qa/functional.");

    const { final_report, branch, repo } = json();
    expect(final_report).toContain("**privacy**: pass");
    expect(String(execFileSync("git", ["show", `${branch}:src/search.js`], { cwd: repo }))).toContain("toLowerCase");
    expect(readdirSync(env.CONDUCTOR_HOME)).toEqual([]);
  });
});

test("the names that the tour points at are in their files", () => {
  const stops = [...tour.matchAll(/^\| \[`(\S+)`\]\S+ \| `(\w+)`/gm)];
  expect(stops.length).toBeGreaterThan(5);
  for (const [, file, name] of stops) expect(readFileSync(packagePath(file), "utf8"), file).toContain(name);
});
