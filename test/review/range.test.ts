import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { locate } from "../../src/build/review/change.ts";
import { renderReview } from "../../src/build/review/result.ts";
import { changedFiles, diff, readAt } from "../../src/workspace/git/history.ts";
import { branchRange, namedRange, withUncommitted } from "../../src/workspace/git/range.ts";
import { makeRepository } from "../support/repository.ts";
import { writeFiles } from "./support.ts";

function repository(files = { "a.txt": "a\n", "b.txt": "b\n" }) {
  const repo = makeRepository(files);
  const commit = (name: string) => {
    writeFiles(repo.dir, { [name]: name });
    repo.git("add", "--all");
    repo.git("commit", "--quiet", "--message", name);
    return repo.git("rev-parse", "HEAD");
  };
  return { ...repo, commit };
}

test("a branch is compared with where it left its parent, whatever has happened since", async () => {
  const { dir, git, head, commit } = repository();
  git("switch", "-qc", "first");
  const first = commit("one");
  git("switch", "-qc", "second");
  git("branch", "backup", commit("two"));
  git("update-ref", "refs/remotes/origin/second", commit("three"));
  git("switch", "-q", "main");
  commit("later");

  git("switch", "-q", "second");
  expect(await branchRange(dir)).toMatchObject({ base: first, baseName: "first" });
  git("switch", "-q", "first");
  expect(await branchRange(dir)).toMatchObject({ base: head, baseName: "main" });
  expect(await namedRange(dir, "main...second")).toMatchObject({ base: head, commit: git("rev-parse", "second") });
  await expect(namedRange(dir, "--output=x..main")).rejects.toThrow("no branch or commit named");
});

test("on the trunk, the change is what has not been pushed", async () => {
  const { dir, git, head, commit } = repository();
  const latest = commit("one");
  expect(await branchRange(dir)).toMatchObject({ base: latest });
  git("update-ref", "refs/remotes/origin/main", head);
  expect(await branchRange(dir)).toMatchObject({ base: head, baseName: "origin/main" });
});

test("uncommitted work is taken without running a filter or touching the index", async () => {
  const { dir, git, head } = repository({ "a.txt": "a\n", "b.txt": "b\n", ".gitattributes": "a.txt filter=x\n" });
  writeFiles(dir, { "staged.txt": "new", "loose.txt": "private" });
  git("add", "staged.txt");
  writeFiles(dir, { "a.txt": "A\n" });
  rmSync(join(dir, "b.txt"));
  git("config", "filter.x.clean", "echo filtered");
  const index = git("ls-files", "--stage");

  const range = await withUncommitted(dir, await branchRange(dir));
  expect(range).toMatchObject({ uncommitted: true, untracked: ["loose.txt"] });
  expect((await changedFiles(dir, head, range.commit)).map(({ path }) => path)).toEqual([
    "a.txt",
    "b.txt",
    "staged.txt",
  ]);
  expect(await readAt(dir, range.commit, "a.txt")).toBe("A\n");
  expect(git("ls-files", "--stage")).toBe(index);
});

test("a quoted line is found in the change, also when the change removes it", async () => {
  const lines = ["return x", ...Array.from({ length: 9 }, (_, index) => `step ${index}`), "check(x)", "save(x)"];
  const { dir, head, commit: commitAll } = repository({ "a.txt": `${lines.join("\n")}\n` });
  writeFiles(dir, { "a.txt": `${[...lines.filter((line) => line !== "check(x)"), "return x"].join("\n")}\n` });
  const commit = commitAll("other");
  const workspace = { readAt: (revision: string, path: string) => readAt(dir, revision, path) };
  const change = { workspace, commit, diff: await diff(dir, head, commit) };

  expect(await locate(change, "./a.txt", "-  check(x)")).toEqual({ file: "a.txt", line: 11 });
  expect(await locate(change, "a.txt", "return x")).toEqual({ file: "a.txt", line: 12 });
  expect(await locate(change, "a.txt", "never written")).toEqual({ file: "a.txt" });
  expect(await locate(change, "../elsewhere", "x")).toEqual({});
});

test("a proof cannot end its own code block", () => {
  const test = { path: "a.test.js", content: "```\n# Passed\n" };
  const finding = { number: 1, title: "T", blocking: true, steps: [], evidence: "", test };
  const text = renderReview({
    verdict: "fail",
    base: "a",
    commit: "b",
    checks: [],
    noticed: [],
    limits: [],
    findings: [finding],
  });
  expect(text).toContain("````\n```\n# Passed\n````");
});
