import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { openLibrary } from "../../src/sources/local/library.ts";
import { tempFolder } from "../support/folders.ts";

async function open(files, { roots = [""], ...request } = {}) {
  const folder = tempFolder(files);
  const paths = roots.map((root) => join(folder, root));
  const library = await openLibrary({ paths, ...request }, { CONDUCTOR_HOME: tempFolder({}) });
  onTestFinished(library.close);
  return library;
}

const pathsOf = (hits) => hits.map(({ source }) => source.path);

test.each([
  ["C++", "Vitamin C, C major and plan C."],
  ["C#", "Vitamin C, C major and plan C."],
  [".NET", "The net gain of the net."],
  ["max_retry_count", "The max retry count is the count of retries, the max retry count."],
  ["3.10.2", "Scores of 3, 10, 2 and 3.10.21."],
  ["--force", "Force is force, and --forced is not."],
])("a search for %s puts the exact match before a decoy", async (word, decoy) => {
  const filler = "Other words stand around it. ".repeat(20);
  const library = await open({ "decoy.md": decoy, "exact.md": `${filler}We use ${word} here. ${filler}` });
  for (const widen of [false, true]) expect(pathsOf(library.search(word, 1, { widen }))).toEqual(["exact.md"]);
});

describe("finding exact text", () => {
  const files = {
    "a.md": 'Set "log_level" to 100% now.\n\nПривет, Мир.',
    "b.md": "Set logXlevel to 1000 now.",
  };

  test.each(['"LOG_LEVEL"', "100%", "to   100% NOW", "og_lev", "привет, мир"])("finds %s", async (text) => {
    expect(pathsOf((await open(files)).find(text))).toEqual(["a.md"]);
  });

  test("keeps to the files that are named, as a search does", async () => {
    const library = await open(files);
    const among = library.files.slice(1);
    expect(pathsOf(library.find("now", among))).toEqual(["b.md"]);
    expect(pathsOf(library.search("set", 5, { among }))).toEqual(["b.md"]);
  });
});

describe("a file's path", () => {
  const files = { "x/2023/lease.md": "Rent.", "y/2023/lease.md": "More rent.", "y/2024/lease.md": "Most rent." };

  test.each([
    [["y"], ["2023/lease.md", "2024/lease.md"]],
    [["y/2023/lease.md"], ["lease.md"]],
    [
      ["y/2023/lease.md", "y/2024/lease.md"],
      ["2023/lease.md", "2024/lease.md"],
    ],
    [
      ["x/2023", "y/2023"],
      ["x/2023/lease.md", "y/2023/lease.md"],
    ],
  ])("under %j tells it from the others", async (roots, paths) => {
    expect((await open(files, { roots })).files.map(({ path }) => path)).toEqual(paths);
  });
});

test.each([
  ["notes.md", ["drafts/old.txt", "xn.md"]],
  ["drafts", ["Notes.md", "xn.md"]],
  ["drafts/old.txt", ["Notes.md", "xn.md"]],
  ["md", ["drafts/old.txt"]],
])("excluding %s leaves it out of every way to look", async (entry, left) => {
  const files = { "Notes.md": "Walrus one.", "drafts/old.txt": "Walrus two.", "xn.md": "Walrus three." };
  const library = await open(files, { exclude: [entry] });
  expect(library.files.map(({ path }) => path)).toEqual(left);
  expect(pathsOf(library.search("walrus", 9, { widen: true })).sort()).toEqual(left);
  expect(pathsOf(library.find("walrus")).sort()).toEqual(left);
});
