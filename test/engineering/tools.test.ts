import { expect, test } from "vitest";
import { readTools, runTool, writeTools } from "../../src/conductor/tools/index.ts";
import { repositorySources } from "../../src/conductor/tools/overview.ts";
import { inRun } from "../support/engine.ts";
import { describeWith } from "../support/programs.ts";
import { openTestWorkspace } from "../support/repository.ts";

const recipe = { test: { command: "true", format: "tap" } };

/** Runs `body` with a function that calls a tool by name, and gives its output or its error's message. */
async function withTools(files, body) {
  const { workspace } = await openTestWorkspace(files, recipe);
  const tools = [...readTools(workspace), ...writeTools(workspace), { ...runTool(workspace), name: "ReviewerBash" }];
  await inRun((run) =>
    workspace.change(run, "tools", () =>
      body((name, input) => {
        const tool = tools.find((tool) => tool.name === name);
        return tool.execute(tool.input.parse(input), run).catch((error) => error.message);
      }),
    ),
  );
}

describeWith(["git", "bwrap"], "an agent's tools", () => {
  test("long files and many matches come in pages that say so", async () => {
    const long = Array.from({ length: 5000 }, (_, index) => `line ${index + 1}\n`).join("");
    await withTools({ "src/long.txt": long, "other.txt": "line" }, async (use) => {
      expect(await use("Read", { file_path: "src/long.txt" })).toMatch(/^line 1\n.*\[Lines 1 to \d+ of 5000\.\]$/s);
      expect(await use("Read", { file_path: "src/long.txt", offset: 7, limit: 1 })).toMatch(/^line 7\n\[/);
      expect(await use("Grep", { pattern: "^line 42$" })).toBe("src/long.txt:42:line 42");
      expect(await use("Grep", { pattern: "line" })).toContain("There are more");
      expect(await use("Glob", { pattern: "src/**/*.txt" })).toBe("src/long.txt");
    });
  });

  test("an edit is literal, needs one match, and keeps the file's line endings and byte order mark", async () => {
    await withTools({ "a.txt": "\ufeffone\r\ntwo\r\ntwo\r\n" }, async (use) => {
      const edit = (old_string, new_string) => use("Edit", { file_path: "a.txt", old_string, new_string });
      expect(await edit("two", "2")).toContain("occurs 2 times");
      expect(await edit("three", "3")).toContain("not in the file");
      await edit("one\ntwo", "$&\n2");
      expect(await use("Bash", { command: "base64 a.txt" })).toContain(
        Buffer.from("\ufeff$&\r\n2\r\ntwo\r\n").toString("base64"),
      );
    });
  });

  test("an edit leaves the bytes of a windows-1252 file alone", async () => {
    await withTools({ "a.txt": Buffer.from("caf\xe9 one", "latin1") }, async (use) => {
      await use("Edit", { file_path: "a.txt", old_string: "one", new_string: "two" });
      expect(await use("Bash", { command: "od -An -tx1 a.txt" })).toContain("63 61 66 e9");
    });
  });

  test("a reviewer's shell cannot write", async () => {
    await withTools({ "a.txt": "kept" }, async (use) => {
      expect(await use("ReviewerBash", { command: "echo lost > a.txt" })).toContain("Read-only");
      expect(await use("Read", { file_path: "a.txt" })).toBe("kept");
    });
  });

  test("a briefing puts the wanted files first, within the model's window, and leaves out secrets", async () => {
    const files = { "a.js": "a".repeat(600), "z.js": "z".repeat(600), ".env.production": "KEY=secret" };
    const { workspace } = await openTestWorkspace(files);
    const briefing = await repositorySources({ workspace, models: { inputLimit: 1000 } }, ["z.js", "../outside"]);
    expect(briefing).toContain(files["z.js"]);
    expect(briefing).not.toMatch(/aaa|secret/);
  });
});
