import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadSettings } from "../../src/settings.ts";
import { branchTip, inspectRepository, repositoryRefusal } from "../../src/workspace/git/repository.ts";
import { Recipe } from "../../src/workspace/recipe/schema.ts";
import { openWorkspace, removeWorkspaces } from "../../src/workspace/workspace.ts";
import { inRun, openTestEngine } from "../support/engine.ts";
import { tempFolder } from "../support/folders.ts";
import { describeWith } from "../support/programs.ts";
import { makeRepository, openTestWorkspace } from "../support/repository.ts";

const change = (workspace, work) => inRun((run) => workspace.change(run, "edit", work));
const anyTests = { command: "true", format: "tap" };

describeWith(["git"], "inspecting a repository", () => {
  test("names HEAD and the uncommitted files, and runs none of its filters", async () => {
    const repo = makeRepository({ "a.txt": "a", "src/b.txt": "b", ".gitattributes": "*.txt filter=spy" });
    repo.git("config", "filter.spy.clean", "touch ran; cat");
    repo.git("config", "filter.spy.required", "true");
    writeFileSync(join(repo.dir, "a.txt"), "z");
    writeFileSync(join(repo.dir, "né w.md"), "");
    const expected = { dir: repo.dir, head: repo.head, branch: "main", uncommitted: ["a.txt", "né w.md"] };
    expect(await inspectRepository(join(repo.dir, "src"))).toEqual(expected);
    expect(existsSync(join(repo.dir, "ran"))).toBe(false);
  });

  test("a failure of git is never read as a clean repository", async () => {
    const repo = makeRepository({ "a.txt": "a" });
    writeFileSync(join(repo.dir, ".git/index"), "damaged");
    await expect(inspectRepository(repo.dir)).rejects.toThrow(/index/);
    await expect(inspectRepository(tempFolder({ "a.txt": "" }))).rejects.toThrow(/git init/);
    expect(await repositoryRefusal(repo.dir, "1".repeat(40))).toMatch(/lacks commit/);
    expect(await repositoryRefusal(join(repo.dir, "gone"), null)).toMatch(/not on this machine/);
  });
});

describeWith(["git", "bwrap"], "a private worktree", () => {
  test("delivers one branch and leaves checkout, index, stash, hooks and branches alone", async () => {
    const { workspace, repo, settings } = await openTestWorkspace({ "a.txt": "one\r\n", "old.txt": "x" });
    writeFileSync(join(repo.dir, "a.txt"), "stashed");
    repo.git("stash", "--quiet");
    writeFileSync(join(repo.dir, "a.txt"), "staged");
    repo.git("add", "a.txt");
    repo.git("branch", "conductor/idea");
    const hook = join(repo.dir, ".git/hooks/reference-transaction");
    writeFileSync(hook, `#!/bin/sh\ntouch ${repo.dir}/hook-ran`);
    chmodSync(hook, 0o755);
    const state = () => [
      readFileSync(join(repo.dir, ".git/index")),
      repo.git("rev-parse", "main", "stash", "conductor/idea"),
      readdirSync(repo.dir),
    ];
    const before = state();

    await change(workspace, async () => {
      await workspace.files.write("src/new.txt", "new\n");
      await workspace.files.remove("old.txt");
    });
    const commit = await workspace.commit("Add a file", repo.head);
    expect(await workspace.deliver(commit, "conductor/idea")).toBe("conductor/idea-2");
    expect(await workspace.deliver(commit, "conductor/idea")).toBe("conductor/idea-2");
    const next = await workspace.commit("Go on", commit);
    expect(await workspace.deliver(next, "conductor/idea")).toBe("conductor/idea-2");
    expect(await workspace.changedFiles(repo.head, next)).toEqual([
      { path: "old.txt", status: "deleted" },
      { path: "src/new.txt", status: "added" },
    ]);
    expect(await workspace.diff(repo.head, next, ["src"])).toContain("+new");

    await workspace.close();
    await removeWorkspaces("test-run", repo.dir, settings);
    expect(state()).toEqual(before);
    expect(await branchTip(repo.dir, "conductor/idea-2")).toBe(next);
    expect(repo.git("for-each-ref", "refs/conductor")).toBe("");
    expect(repo.git("fsck", "--no-dangling")).toBe("");
    expect(readdirSync(join(settings.CONDUCTOR_HOME, "worktrees"))).toEqual([]);
  });

  test("does not move a branch that the user has checked out", async () => {
    const { workspace, repo } = await openTestWorkspace({ "a.txt": "a" });
    repo.git("branch", "conductor");
    const first = await workspace.commit("First", repo.head);
    repo.git("switch", "--quiet", await workspace.deliver(first, "conductor/idea"));
    expect(await workspace.deliver(await workspace.commit("Second", first), "conductor/idea")).toBe("conductor-idea-2");
    expect(repo.git("rev-parse", "HEAD")).toBe(first);
  });

  test("builds in an empty folder", async () => {
    const { dir, head } = await inspectRepository(tempFolder());
    const settings = loadSettings({ CONDUCTOR_HOME: tempFolder() });
    const workspace = await openWorkspace({ runId: "r", repo: dir, base: head, settings });
    onTestFinished(() => workspace.close());
    await change(workspace, () => workspace.files.write("a.txt", "a"));
    const commit = await workspace.commit("Start", null);
    await workspace.deliver(commit, "conductor/new");
    expect(await workspace.changedFiles(null, commit)).toEqual([{ path: "a.txt", status: "added" }]);
    expect(await inspectRepository(dir)).toMatchObject({ head: null, uncommitted: [] });
  });

  test("a new owner continues from the last recorded tree, after git gc, and sets up again", async () => {
    const repo = makeRepository({ "a.txt": "start" });
    let edits = 0;
    const run = async (run) => {
      const settings = loadSettings({ CONDUCTOR_HOME: tempFolder() });
      const workspace = await openWorkspace({ runId: run.id, repo: repo.dir, base: repo.head, settings });
      workspace.useRecipe(Recipe.parse({ setup: ["echo installed >tool"], test: anyTests }));
      try {
        await workspace.change(run, "team", (team) =>
          workspace.change(team, "edit", () => workspace.files.write("a.txt", `edit ${++edits} `)),
        );
        await run.ask("go", { kind: "test", text: "Go on?" });
        return (await workspace.exec("cat a.txt tool")).output;
      } finally {
        await workspace.close();
      }
    };
    const engine = await openTestEngine([{ kind: "test", version: 1, run }]);
    const { id } = await engine.start();
    repo.git("gc", "--quiet", "--prune=now");
    expect((await engine.answer(id, "yes")).output).toBe("edit 1 installed\n");
  });

  test("undoes a step that fails, and writes made outside a step", async () => {
    const { workspace } = await openTestWorkspace({ "a.txt": "a" });
    const halfDone = change(workspace, async () => {
      await workspace.exec("echo half >a.txt; touch b.txt");
      await workspace.snapshot();
      throw new Error("Stopped");
    });
    await expect(halfDone).rejects.toThrow("Stopped");
    await workspace.exec("touch c.txt");
    expect(await workspace.files.list()).toEqual(["a.txt"]);
    expect(await workspace.files.read("a.txt")).toBe("a");
  });

  test("copes with unreadable files, and undoes a command whose files git refuses", async () => {
    const { workspace } = await openTestWorkspace({ "a.txt": "a" });
    await change(workspace, async () => {
      await workspace.exec("touch b.txt; chmod 000 b.txt");
      expect((await workspace.exec("touch c.txt; ln -s a.txt .gitmodules")).output).toContain("were undone");
    });
    await workspace.exec("mkdir locked; touch locked/d.txt; chmod 500 locked");
    expect(await workspace.files.list()).toEqual(["a.txt", "b.txt"]);
  });

  test("records what file tools did, also where a file becomes a folder or stops being ignored", async () => {
    const { workspace, repo } = await openTestWorkspace({ a: "a", "b.txt": "b", ".gitignore": "*.log" });
    const { files } = workspace;
    await change(workspace, () => files.remove("a"));
    for (const path of ["a/-c[1].txt", "run.log"]) await change(workspace, () => files.write(path, "x"));
    await change(workspace, async () => {
      await workspace.exec("chmod +x b.txt");
      await files.write("d.txt", "d");
    });
    const changed = async () => (await workspace.changedFiles(repo.head, workspace.tree)).map(({ path }) => path);
    expect(await changed()).toEqual(["a", "a/-c[1].txt", "b.txt", "d.txt"]);
    await change(workspace, () => files.remove(".gitignore"));
    expect(await changed()).toContain("run.log");
  });

  test("reads files of a revision, and nothing for a folder or a path outside", async () => {
    const start = { "api/.env": "KEY=real", "api/é.txt": "né\n", "empty.txt": "", "z.txt": "z" };
    const { workspace, repo } = await openTestWorkspace(start);
    expect(await workspace.readAt(repo.head, "./api/é.txt")).toBe("né\n");
    for (const path of ["api/", "api", "", "../z.txt", "/z.txt", "api/../api/.env", "none.txt"]) {
      expect(await workspace.readAt(repo.head, path), path).toBeUndefined();
    }
    const { "api/.env": _, ...readable } = start;
    expect(Object.fromEntries(await workspace.readAllAt(repo.head, Object.keys(start)))).toEqual(readable);
  });

  test("puts chosen paths back", async () => {
    const { workspace, repo } = await openTestWorkspace({ "a[1].txt": "a", "b.txt": "b", "c.txt": "c" });
    await change(workspace, async () => {
      await workspace.exec("echo x >'a[1].txt'; rm b.txt; mkdir b.txt; echo x >c.txt; touch b.txt/e d.txt");
      await workspace.restorePaths(repo.head, ["a[1].txt", "b.txt", "b.txt/e", "d.txt"]);
      expect((await workspace.exec("cat *")).output).toBe("abx\n");
    });
    expect(await workspace.changedFiles(repo.head, workspace.tree)).toEqual([{ path: "c.txt", status: "modified" }]);
  });

  test("records the files of a nested repository, and an agent's own commits reach no branch", async () => {
    const { workspace, repo } = await openTestWorkspace({ "a.txt": "a" });
    const commit = "git -c user.name=A -c user.email=a@example.com commit -qm Mine --allow-empty";
    await change(workspace, () =>
      workspace.exec(`git init -q; ${commit}; git init -q lib; touch lib/b.txt; git -C ${repo.dir} status`),
    );
    expect(await workspace.listAt(workspace.tree)).toEqual(["a.txt", "lib/b.txt"]);
    expect(repo.git("rev-parse", "main")).toBe(repo.head);
  });

  test("reruns set-up only for a dependency file, and keeps its lock file but not its products", async () => {
    const setup = ["mkdir -p installed; echo run >>installed/log; cp package.json package-lock.json"];
    const files = { "package.json": "1", "package-lock.json": "old form" };
    const { workspace, repo } = await openTestWorkspace(files, { setup, test: anyTests });
    await change(workspace, () => workspace.setUp());
    expect(await workspace.changedFiles(repo.head, workspace.tree)).toEqual([]);
    await change(workspace, () => workspace.files.write("a.js", ""));
    expect((await workspace.exec("cat installed/log")).output).toBe("run\n");
    await change(workspace, () => workspace.files.write("package.json", "2"));
    expect((await workspace.exec("cat installed/log")).output).toBe("run\nrun\n");
    const changed = await workspace.changedFiles(repo.head, workspace.tree);
    expect(changed.map(({ path }) => path)).toEqual(["a.js", "package-lock.json", "package.json"]);
  });
});
