import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../src/package.ts";

/** A part may import itself and any part on a later line. */
const LAYERS = [
  ["cli"],
  ["index"],
  ["api", "mcp", "evals", "demo", "library"],
  ["service"],
  ["build"],
  ["research"],
  ["agents", "report"],
  ["models", "workspace"],
  ["sources"],
  ["engine"],
  ["settings", "credentials"],
  ["errors", "package", "text", "lists", "remembered"],
];

const source = packagePath("src");
const partOf = (path) => path.split(sep)[0].replace(/\.ts$/, "");
const layerOf = (part) => LAYERS.findIndex((layer) => layer.includes(part));

test("only the list of teams imports a team's code", () => {
  const team = /(?:from |import\()"[^"]*\b(design|engineering|ideation|qa|security)\/[^"]*"/;
  const outside = readdirSync(join(source, "build"), { recursive: true }).filter((name) => name.endsWith(".ts"));
  const importers = outside.filter((name) => team.test(readFileSync(join(source, "build", name), "utf8")));
  expect(importers).toEqual([join("teams", "built-in.ts")]);
});

test("imports run one way", () => {
  const wrong = [];
  for (const file of readdirSync(source, { recursive: true }).filter((name) => name.endsWith(".ts"))) {
    const from = partOf(file);
    if (layerOf(from) === -1) wrong.push(`${file} is in no layer`);
    for (const [, target] of readFileSync(join(source, file), "utf8").matchAll(
      /(?:from |import\(?\s*)"(\.[^"]+\.ts)"/g,
    )) {
      const to = partOf(relative(source, join(source, dirname(file), target)));
      if (to !== from && layerOf(to) <= layerOf(from)) wrong.push(`${file} imports ${target}`);
    }
  }
  expect(wrong).toEqual([]);
});
