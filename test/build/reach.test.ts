import { describe, expect, it } from "vitest";
import { differOnlyInComments, isUnseenFile } from "../../src/build/gates/unseen.ts";
import { reachOf } from "../../src/build/reach.ts";
import { Recipe } from "../../src/workspace/recipe/schema.ts";

const library = Recipe.parse({ test: { command: "node --test", format: "node" } });
const app = { ...library, start: { command: "node server.js" } };

describe("a change that no test can see", () => {
  it.each(["README.md", "LICENSE", "pkg/CHANGELOG.md", "docs/guide.rst", "docs/a.png", ".github/workflows/ci.yml"])(
    "may be to %s",
    (path) => expect(isUnseenFile(path, app)).toBe(true),
  );

  it.each(["readme.js", "docs/conf.py", "requirements.txt", "docs/requirements.txt", "test/README.md", "index.html"])(
    "is not to %s",
    (path) => expect(isUnseenFile(path, library)).toBe(false),
  );

  it("is not to Markdown that an app may serve", () => {
    expect(isUnseenFile("content/about.md", library)).toBe(true);
    expect(isUnseenFile("content/about.md", app)).toBe(false);
  });

  it.each([
    ["a.go", "// Teh sum.\nfunc A() {}\n", "// The sum\n// of all.\nfunc A() {}\n"],
    ["a.ts", "/**\n * Teh sum.\n */\nconst a = 1;\n", "const a = 1;\n"],
    ["a.rs", "/// Teh sum.\nfn a<'x>() {}\n", "/// The sum.\nfn a<'x>() {}\n"],
    ["a.py", '"""Teh top."""\ndef a():\n    """Teh\n    sum."""\n', '"""Top."""\n# Why.\ndef a():\n    """Sum."""\n'],
  ])("may be to the comments of %s", (path, before, after) => {
    expect(differOnlyInComments(path, before, after)).toBe(true);
  });

  it.each([
    ["code that is commented out", "a.js", "check();\n", "// check();\n"],
    ["code between two comments", "a.js", "/* a */ one(); /* b */\n", "/* a */ two(); /* b */\n"],
    ["a line inside a template", "a.js", "x = `\n// one\n`;\n", "x = `\n// two\n`;\n"],
    ["a line inside a Rust string", "a.rs", 'let a = "\n// one\n";\n', 'let a = "\n// two\n";\n'],
    ["a line inside a Python string", "a.py", 'a = """\n# one\n"""\n', 'a = """\n# two\n"""\n'],
    ["a string that is no docstring", "a.py", 'run(\n    """one"""\n)\n', 'run(\n    """two"""\n)\n'],
    ["a directive", "a.go", "//go:build linux\npackage a\n", "//go:build windows\npackage a\n"],
    ["an indent", "a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"],
    ["a language that code cannot read", "a.sh", "# one\n", "# two\n"],
  ])("is not %s", (_, path, before, after) => {
    expect(differOnlyInComments(path, before, after)).toBe(false);
  });
});

it("reads long rulers and runs of backslashes without backtracking for ever", () => {
  const rulers = `import os\n${"# # # # # # # # # # # #\n".repeat(2000)}"""Text."""\n`;
  expect(differOnlyInComments("a.py", rulers, `${rulers}# More.\n`)).toBe(true);
  const text = `a = /${"\\".repeat(5000)}`;
  expect(reachOf([{ path: "a.js", text, lines: text }]).attackSurface).toBe(false);
});

describe("the reach of a diff", () => {
  const reached = (path, lines, rest = "") =>
    Object.entries(reachOf([{ path, lines, text: `${rest}\n${lines}` }])).flatMap(([name, is]) => (is ? name : []));

  it.each([
    ["comma.go", "v = new(big.Float).Abs(v)", []],
    ["sum.py", 'raise ValueError("Too large")', []],
    ["fr.po", 'msgstr "Trop grand"', ["wording", "attackSurface"]],
    ["site.css", "p { color: #eee }", ["styles"]],
    ["list.html", '<form role="search"><input aria-label="Title">', ["attackSurface"]],
    ["tabs.html", '<p role="tab">', ["controls", "attackSurface"]],
    ["menu.js", "button.addEventListener(name, toggle)", ["controls"]],
    ["run.js", "return runShell(name)", ["attackSurface"]],
    ["words.js", "const WORD = /(a+)+$/;", ["attackSurface"]],
    ["app.py", "SESSION_COOKIE_SECURE = False", ["attackSurface", "configuration"]],
    ["Dockerfile", "USER root", ["attackSurface"]],
  ])("in %s, of `%s`, is %j", (path, lines, expected) => {
    expect(reached(path, lines)).toEqual(expected);
  });

  it("includes a call that the changed line only guards", () => {
    expect(reached("tool.py", "if name:", "subprocess.run(name)")).toEqual(["attackSurface"]);
  });
});
