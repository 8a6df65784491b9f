// Many runs in one process, on one folder.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import Database from "libsql";
import { expect, it, onTestFinished, vi } from "vitest";
import { fileCollection } from "../../src/research/tools/files.ts";
import { openIndexStore } from "../../src/sources/local/index-store.ts";
import { openLibrary } from "../../src/sources/local/library.ts";
import { refresh } from "../../src/sources/local/refresh.ts";
import { readDocument } from "../../src/sources/read/document.ts";
import { readFileDocument } from "../../src/sources/read/file.ts";
import { tempFolder } from "../support/folders.ts";

vi.mock("../../src/sources/read/file.ts", { spy: true });

async function open(folder, CONDUCTOR_HOME, signal = undefined) {
  const library = await openLibrary({ paths: [folder] }, { CONDUCTOR_HOME }, signal);
  onTestFinished(library.close);
  return library;
}

it("reads each file once, however the runs' starts are spread", async () => {
  const notes = Array.from({ length: 600 }, (_, number) => [`${number}.md`, `Walrus ${number} hauls out. `.repeat(60)]);
  const [folder, home] = [tempFolder(Object.fromEntries(notes)), tempFolder()];
  const opening = [];
  for (let run = 0; run < 20; run++, await nextTurn()) opening.push(open(folder, home));
  await Promise.all(opening);
  expect(readFileDocument).toHaveBeenCalledTimes(600);

  writeFileSync(join(folder, "7.md"), "Puffins nest here.");
  const libraries = await Promise.all(Array.from({ length: 20 }, () => open(folder, home)));
  expect(readFileDocument).toHaveBeenCalledTimes(601);
  expect(libraries.map((library) => library.search("puffins", 5).length)).toEqual(Array(20).fill(1));
});

it("lets other work through between slow searches that are due together", async () => {
  const order = [];
  const library = await open(tempFolder({ "a.md": "Walrus" }), tempFolder());
  function slowSearch() {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 25);
    order.push("search");
    setImmediate(() => order.push("other"));
    return [];
  }
  const context = { input: {}, today: "2027-01-02" } as never;
  const files = fileCollection({ ...library, search: slowSearch }, { sources: [], passages: [] }, context);
  await Promise.all([1, 2, 3].map(() => files.search(null, "walrus")));
  expect(order.slice(0, 5)).toEqual(["search", "other", "search", "other", "search"]);
});

it("stops waiting for another process's hold on the index when its run is stopped", async () => {
  const [folder, home] = [tempFolder({ "a.md": "Walrus" }), tempFolder()];
  await open(folder, home);
  writeFileSync(join(folder, "b.md"), "Puffin");
  const other = new Database(join(home, "index", readdirSync(join(home, "index"))[0], "index.db"));
  other.exec("begin immediate");
  await expect(open(folder, home, AbortSignal.timeout(200))).rejects.toThrow(/timeout/);
  other.exec("commit");
  expect((await open(folder, home)).files).toHaveLength(2);
});

it("gives up saving a very long file when its run is stopped", async () => {
  const text = Array.from({ length: 3000 }, (_, number) => `# Day ${number}\n\n${"The tide turned. ".repeat(150)}`);
  const document = await readDocument(Buffer.from(text.join("\n\n")), { url: "upload:log.md" });
  const store = openIndexStore(":memory:");
  onTestFinished(store.close);
  const stop = new AbortController();
  async function read() {
    setImmediate(() => stop.abort(new Error("Cancelled")));
    return document;
  }
  await expect(refresh(store, new Map([["log.md", "1"]]), read, stop.signal)).rejects.toThrow("Cancelled");
  expect(store.stamps().size).toBe(0);
});
