import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { drawn, saved } from "../scripts/diagrams.ts";
import { packagePath } from "../src/package.ts";

test("the diagrams match the graphs (redraw with: npx tsx scripts/diagrams.ts --write)", () => {
  expect(saved).toBe(drawn);
});

const withoutBlocks = (page) => readFileSync(packagePath(page), "utf8").replace(/```.*?```/gs, "");

/** Each heading's anchor, as GitHub spells it. */
function anchorsOf(page) {
  const headings = [...withoutBlocks(page).matchAll(/^#+ (.+)/gm)].map(([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

test("links between the docs lead to files and headings", () => {
  const pages = ["README.md", "CHANGELOG.md", ...readdirSync(packagePath("docs")).map((name) => `docs/${name}`)];
  const broken = pages
    .filter((page) => page.endsWith(".md"))
    .flatMap((page) => {
      const prose = withoutBlocks(page).replace(/`[^`\n]*`/g, "");
      const links = [...prose.matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)/g)].filter(([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(packagePath(target)) || (anchor && !anchorsOf(target).includes(anchor));
      });
      return links.map(([link]) => `${page}: ${link}`);
    });
  expect(broken).toEqual([]);
});

/** The first group of each match in the TypeScript files under `folder`. */
function namesIn(folder, pattern) {
  const files = readdirSync(packagePath(folder), { recursive: true }).filter((name) => name.endsWith(".ts"));
  const source = files.map((name) => readFileSync(packagePath(join(folder, name)), "utf8")).join("\n");
  return [...new Set([...source.matchAll(pattern)].map(([, name]) => name))];
}

test("the command line's page names every command", () => {
  const page = readFileSync(packagePath("docs/cli.md"), "utf8");
  const commands = namesIn("src/cli/commands", /\.command\("(\w+)"\)/g);
  expect(commands).toContain("research");
  expect(commands.filter((name) => !new RegExp(`\`(\\w+ )?${name}\\b`).test(page))).toEqual([]);
});

test("the settings page names every setting", () => {
  const page = readFileSync(packagePath("docs/settings.md"), "utf8");
  const setForTestRunners = ["CONDUCTOR_REPORT", "CONDUCTOR_NODE_REPORTER"];
  const settings = namesIn("src", /\b(CONDUCTOR_[A-Z_]*[A-Z]|[A-Z_]+_API_KEY)\b/g);
  expect(settings).toContain("CONDUCTOR_HOME");
  expect(settings.filter((name) => !page.includes(`\`${name}\``) && !setForTestRunners.includes(name))).toEqual([]);
});
