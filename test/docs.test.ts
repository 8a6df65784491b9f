import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { drawn, saved } from "../scripts/diagrams.ts";
import { packagePath } from "../src/package.ts";

test("the diagrams match the graphs (redraw with: npx tsx scripts/diagrams.ts --write)", () => {
  expect(saved).toBe(drawn);
});

test("links between the docs lead to files", () => {
  const pages = ["README.md", ...readdirSync(packagePath("docs")).map((name) => `docs/${name}`)];
  const broken = pages
    .filter((page) => page.endsWith(".md"))
    .flatMap((page) => {
      const prose = readFileSync(packagePath(page), "utf8").replace(/```.*?```|`[^`\n]*`/gs, "");
      const targets = [...prose.matchAll(/\]\((?!\w+:)([^)#]+)/g)].map(([, target]) => join(dirname(page), target));
      return targets.filter((target) => !existsSync(packagePath(target))).map((target) => `${page}: ${target}`);
    });
  expect(broken).toEqual([]);
});
