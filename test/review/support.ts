import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type AgentScripts, finish } from "../support/agents.ts";
import { approvedBuild } from "../support/scripted-build.ts";

export const testOf = (name: string, body: string) =>
  'import assert from "node:assert";\nimport { test } from "node:test";\nimport * as notes from "../notes.js";\n' +
  `test("${name}", () => ${body});\n`;

/** Adds `count`, and on the way stops `render` from showing any note but the first. */
export const FAULTY_NOTES =
  'export const count = (notes) => notes.length + " notes";\n' +
  'export const render = (notes) => "<p>" + notes[0] + "</p>";\n';

export const LOST_NOTES = {
  title: "Only the first note is rendered",
  severity: "high",
  file: "notes.js",
  lineText: '"<p>" + notes[0]',
  detail: "Two notes give one paragraph.",
  test: { path: "test/all.test.js", content: testOf("renders all", 'assert.match(notes.render(["a", "b"]), /<p>b/)') },
};

export const idsIn = (prompt: string) =>
  [...prompt.matchAll(/^id (\S+): (.*) \(/gm)].map(([, id, title]) => ({ id, title }));

export const reports = (...findings: object[]) => finish({ summary: "Read the diff.", findings });

export function writeFiles(dir: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), text);
  }
}

/** The scripted library or app, on a branch `topic` with these files in one commit. Reviewers find nothing by default. */
export async function branchWith(files: Record<string, string>, agents: AgentScripts = {}, options = {}) {
  const build = await approvedBuild({
    agents: { "review/editor": { json: {} }, "review/*": reports(), ...agents },
    ...options,
  });
  const { git, dir } = build.repo;
  git("switch", "--quiet", "--create", "topic");
  writeFiles(dir, files);
  git("add", "--all");
  git("commit", "--quiet", "--message", 'Count the notes\n\nA single note is counted as "1 note".');
  return build;
}
