import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { guardOutput } from "../../src/agents/guard.ts";
import { bestPieces, piecesOf } from "../../src/build/tools/excerpts.ts";
import { readTools, runTool, writeTools } from "../../src/build/tools/index.ts";
import { repositoryOverview, repositorySources } from "../../src/build/tools/overview.ts";
import { inRun } from "../support/engine.ts";
import { describeWith } from "../support/programs.ts";
import { openTestWorkspace } from "../support/repository.ts";

const TOKEN = `ghp_${"a1B2c3".repeat(6)}`;
const PASSWORD = "q8Zr4Lm2Xv9Tb7Kd";
const CONFIG = `const token = "${TOKEN}";\nconst password = "${PASSWORD}";\nconst port = 80;\n`;
const MASK = /\[masked:\w+\]/;

const recipe = { test: { command: "true", format: "tap" } };

/** Runs `body` with a function that calls a tool by name, and gives its output or its error's message. */
async function withTools(files, body) {
  const { workspace } = await openTestWorkspace(files, recipe);
  const tools = [...readTools(workspace), ...writeTools(workspace), { ...runTool(workspace), name: "ReviewerBash" }];
  await inRun((run) =>
    workspace.change(run, "tools", () =>
      body((name, input) => {
        const tool = tools.find((tool) => tool.name === name);
        const output = tool.execute(tool.input.parse(input), run).catch((error) => error.message);
        return output.then((text) => guardOutput(text, {}, tool));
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
      await use("Write", { file_path: "a.txt", content: "new\n" });
      expect(await use("Bash", { command: "base64 a.txt" })).toContain(Buffer.from("\ufeffnew\r\n").toString("base64"));
    });
  });

  test("an edit leaves the bytes of a windows-1252 file alone", async () => {
    await withTools({ "a.txt": Buffer.from("caf\xe9 one", "latin1") }, async (use) => {
      await use("Edit", { file_path: "a.txt", old_string: "one", new_string: "two" });
      expect(await use("Bash", { command: "od -An -tx1 a.txt" })).toContain("63 61 66 e9");
    });
  });

  test("a command that prints a store of passwords shows none of them", async () => {
    const files = {
      "ops/logins.csv": "url,username,password\r\nhttps://bank.example,ops,plain horse words\r\n",
      ".netrc": "machine files.example\n  password tidal-otter\n",
      "test/users.csv": "username,password\ntester,made up words\n",
    };
    await withTools(files, async (use) => {
      const output = await use("ReviewerBash", { command: "grep -rn . ops .netrc test" });
      expect(output).not.toMatch(/horse|otter/);
      expect(output).toContain("ops/logins.csv:2:[left out");
      expect(output).toContain("made up words");
    });
  });

  test("no tool shows a credential, even from the middle of a key", async () => {
    const key = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({ type: "pkcs8", format: "pem" });
    const middle = key.split("\n")[5];
    await withTools({ "config.js": CONFIG, "key.txt": `${key}the end\n` }, async (use) => {
      const outputs = [
        await use("Read", { file_path: "config.js" }),
        await use("Read", { file_path: "key.txt", offset: 6, limit: 1 }),
        await use("Grep", { pattern: "." }),
        await use("Bash", { command: "cat config.js key.txt" }),
        await use("ReviewerBash", { command: "cat -n config.js key.txt" }),
      ];
      for (const output of outputs) {
        expect(output).toMatch(MASK);
        expect([TOKEN, PASSWORD, middle].filter((secret) => output.includes(secret))).toEqual([]);
      }
      expect(await use("Grep", { pattern: "the end" })).toBe(`key.txt:${key.split("\n").length}:the end`);
    });
  });

  test("a masked credential survives an edit and a rewrite, and a mask is never written", async () => {
    await withTools({ "config.js": CONFIG }, async (use) => {
      const shown = await use("Read", { file_path: "config.js" });
      const [line] = shown.split("\n");
      await use("Write", { file_path: "config.js", content: `${shown.replace("80;", "81;")}\n` });
      await use("Edit", { file_path: "config.js", old_string: line, new_string: `export ${line}` });

      expect(await use("Write", { file_path: "copy.js", content: line })).toContain("no credential of this file");
      expect(await use("Bash", { command: `echo '${line}' > config.js` })).toContain("Use Edit or Write");
      expect(await use("Bash", { command: "cat *.js | base64 -w0" })).toContain(
        Buffer.from(`export ${CONFIG.replace("80;", "81;")}`).toString("base64"),
      );
    });
  });

  test("a seed's made-up password stays readable, and a real token beside it does not", async () => {
    await withTools({ "db/seeds.js": CONFIG }, async (use) => {
      const shown = await use("Read", { file_path: "db/seeds.js" });
      expect([shown.includes(PASSWORD), shown.includes(TOKEN)]).toEqual([true, false]);
    });
  });

  test("a store of passwords is named, and none of it is shown or overwritten", async () => {
    await withTools(
      { "export.csv": "name,url,username,password\nbank,https://bank.test,ann,opensesame\n" },
      async (use) => {
        const shown = await use("Read", { file_path: "export.csv" });
        expect(shown).not.toContain("opensesame");
        expect(await use("Grep", { pattern: "bank" })).toBe(
          "export.csv:2:[left out: it is a store of passwords or keys]",
        );
        expect(await use("Write", { file_path: "export.csv", content: shown })).toContain("would overwrite");
      },
    );
  });

  test("the overview of a large repository has its deep folders and the start of a long README", async () => {
    const many = Array.from({ length: 600 }, (_, index) => [`assets/picture-${index}.svg`, ""]);
    const files = { "README.md": `# Shop\n${"More.\n".repeat(9000)}`, "src/billing/tax/rates.js": "" };
    const { workspace } = await openTestWorkspace({ ...Object.fromEntries(many), ...files });
    const overview = await repositoryOverview({ workspace, runner: { inputLimit: 100_000 } }, "");
    expect(overview).toMatch(/assets\/ \(600 files\).*src\/billing\/tax\/ \(1 file\).*# Shop.*The file goes on/s);
  });

  test("an agent gets the parts of a repository that match its request, and the lines of what is left out", async () => {
    const functions = Array.from(
      { length: 400 },
      (_, index) => `def step_${index}(value):\n    return value + ${index}\n`,
    );
    functions[200] = "def round_price(value):\n    return int(value)\n";
    const long = ["import math\n", ...functions].join("\n");
    const { workspace } = await openTestWorkspace({
      "long.py": long,
      "other.py": "unrelated = 1",
      "short.py": `fines = 1\n${"\nx = 2\n".repeat(500)}last_line = 3\n`,
      "AGENTS.md": "Tabs.",
    });
    const reader = { workspace, runner: { inputLimit: 100_000 } };
    const about = "round_price rounds down";

    const overview = await repositoryOverview(reader, about);
    expect(overview).toMatch(/other\.py.*def round_price/s);
    expect(overview).not.toContain("unrelated");
    const sources = await repositorySources(reader, { wanted: ["long.py"], about, characters: 20_000 });
    expect(sources).toMatch(/Tabs\..*import math.*are not shown.*def round_price.*are not shown.*step_399/s);
    expect(sources.length).toBeLessThan(long.length / 3);
    const pieces = ["loans_test.go", "loans.md", "loans.go"].flatMap((path) => piecesOf(path, "checkDueDate()"));
    expect(bestPieces(pieces, "the due date")[0]?.heading).toBe("loans.go");
    expect(await repositoryOverview(reader, "fines are wrong")).toContain("last_line");
    const [, last, next] = /to (\d+) are not shown\.\]\n(.*)/.exec(sources);
    expect(long.split("\n")[Number(last)]).toBe(next);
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
    const briefing = await repositorySources(
      { workspace, runner: { inputLimit: 1000 } },
      { wanted: ["z.js", "../outside", ".env.production", "a.js"], about: "", characters: 20_000 },
    );
    expect(briefing).toContain(files["z.js"]);
    expect(briefing).not.toMatch(/aaa|secret/);
  });
});
