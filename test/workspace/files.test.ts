import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { confine } from "../../src/workspace/boundary.ts";
import { FileRefusal } from "../../src/workspace/types.ts";
import { inRun } from "../support/engine.ts";
import { tempFolder } from "../support/folders.ts";
import { describeWith } from "../support/programs.ts";
import { openTestWorkspace } from "../support/repository.ts";

test("no path resolves outside the root", async () => {
  const root = tempFolder({ "src/a.txt": "" });
  for (const [name, target] of Object.entries({ up: "..", out: tempFolder(), loop: "loop", "src/back": ".." })) {
    symlinkSync(target, join(root, name));
  }
  const parts = fc.array(fc.constantFrom("..", ".", "", "src", "up", "out", "loop", "back", "new", ".git"), {
    maxLength: 6,
  });
  const staysInside = fc.asyncProperty(parts, async (names) => {
    const resolved = await confine(root, names.join("/")).catch((error) =>
      error instanceof FileRefusal ? root : error,
    );
    expect(resolved.replace(root, "ROOT")).toMatch(/^ROOT(\/src|\/new|\/back|\/up|\/out|\/loop)*\/?$/);
    expect(resolved.replace(root, "")).not.toMatch(/^\/(up|out|loop|src\/back)/);
  });
  await fc.assert(staysInside, { seed: 1, numRuns: 200 });
});

describeWith(["git", "bwrap"], "file access", () => {
  test("reads, writes, lists and searches", async () => {
    const start = {
      "src/a.js": "\uFEFFlet a;\r\nlet Needle;\r\n",
      "b.md": "needle\n",
      ".gitignore": "*.log",
      "x.bin": "\0",
    };
    const { workspace } = await openTestWorkspace(start);
    const { files } = workspace;
    await inRun((run) =>
      workspace.change(run, "edit", async () => {
        await files.write("src/deep/c.js", "needle\n".repeat(50_000));
        await files.write("run.log", "needle");
        await files.remove("b.md");
        expect(await files.list()).toEqual([".gitignore", "src/a.js", "src/deep/c.js", "x.bin"]);
      }),
    );
    expect(await files.read("src/a.js")).toBe(start["src/a.js"]);
    expect(await files.list("src/*.js")).toEqual(["src/a.js"]);
    expect(await files.list("{src/a,x}.{js,bin}")).toEqual(["src/a.js", "x.bin"]);
    expect(await files.search("Needle", { path: "src/{a,z}.js" })).toMatchObject([{ path: "src/a.js" }]);
    await expect(files.search("Needle", { path: "{src,..}" })).rejects.toThrow(FileRefusal);
    expect(await files.search("needle", { ignoreCase: true, limit: 2 })).toEqual([
      { path: "src/a.js", line: 2, text: "let Needle;" },
      { path: "src/deep/c.js", line: 1, text: "needle" },
    ]);
    expect(await files.search("Needle", { path: "*.md" })).toEqual([]);
    await expect(files.search("(")).rejects.toThrow(FileRefusal);
    await expect(files.read("x.bin")).rejects.toThrow(/not UTF-8/);
    await expect(files.write("src/a.js/b", "")).rejects.toThrow(FileRefusal);
  });

  test("refuses links that lead out, git's data and pipes", async () => {
    const outside = tempFolder({ "private.txt": "private" });
    const { workspace } = await openTestWorkspace({ "test/a.js": "a" });
    const { files } = workspace;
    await inRun((run) =>
      workspace.change(run, "edit", async () => {
        await workspace.exec(`ln -s ${outside} out; ln -s ${outside}/new dangling; ln -s test alias; mkfifo pipe`);
        for (const path of ["out/private.txt", "dangling", "../git/config", `${outside}/x`, "a/.GIT/config", "pipe"]) {
          await expect(files.read(path), path).rejects.toThrow(FileRefusal);
          await expect(files.write(path, "x"), path).rejects.toThrow(FileRefusal);
        }
        expect(await files.search("private")).toEqual([]);
        expect(await files.resolve("alias/a.js")).toBe("test/a.js");
        await files.remove("out");
      }),
    );
    expect(readdirSync(outside)).toEqual(["private.txt"]);
  });

  test("a committed .env is never seen, and stays in the result", async () => {
    const { workspace, repo } = await openTestWorkspace({
      ".env": "KEY=real",
      "api/.env.local": "KEY=real",
      ".env.example": "KEY=",
    });
    await inRun((run) =>
      workspace.change(run, "edit", () => workspace.exec("cat .env api/.env.local >seen; cp .env.example .env")),
    );
    expect(await workspace.files.read("seen")).toBe("");
    await expect(workspace.files.read(".env")).rejects.toThrow(/secrets/);
    expect(await workspace.files.list()).toEqual([".env.example", "seen"]);
    expect(await workspace.readAt(repo.head, ".env")).toBeUndefined();
    expect(await workspace.diff(null, workspace.tree)).not.toContain("real");
    expect(await workspace.changedFiles(repo.head, workspace.tree)).toEqual([{ path: "seen", status: "added" }]);
  });
});
