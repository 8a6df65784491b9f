import { constants, deflateRawSync } from "node:zlib";
import { expect, it, onTestFinished } from "vitest";
import { openIndexStore } from "../../src/sources/local/index-store.ts";
import { refresh } from "../../src/sources/local/refresh.ts";
import type { Content } from "../../src/sources/read/content.ts";
import { readDocument, textOf } from "../../src/sources/read/document.ts";
import { runReader } from "../../src/sources/read/pool.ts";
import { makePdf } from "../support/documents.ts";
import { tempFolder } from "../support/folders.ts";
import { scannedPage } from "../support/scans.ts";
import { startServe } from "../support/serve.ts";

const fullPage = (number) =>
  Array.from({ length: 45 }, (_, line) => [
    `The tide of day ${number} stood at mark ${line} by noon.`,
    72,
    700 - 14 * line,
  ]);

it("stops a small PDF that inflates past the memory limit, and reads the next file", async () => {
  const tenMegabytes = deflateRawSync(Buffer.alloc(1e7, " "), { finishFlush: constants.Z_FULL_FLUSH });
  const deflated = Buffer.concat([Buffer.from([0x78, 0x9c]), ...Array(150).fill(tenMegabytes)]);
  await expect(readDocument(makePdf([{ deflated }]), { url: "upload:a.pdf" })).rejects.toThrow("1024 MB of memory");
  expect(textOf(await readDocument(makePdf([[["Still here"]]]), { url: "upload:b.pdf" }))).toBe("Still here");
});

it("gives a long PDF time for each page", async () => {
  const bytes = makePdf(Array.from({ length: 2000 }, (_, number) => fullPage(number)));
  const { blocks } = await runReader<Content>({ task: "pdf", bytes }, 2);
  expect(blocks.at(-1)).toMatchObject({ page: 2000, text: expect.stringContaining("day 1999") });
});

it("does not read a file that ran out of time again until it changes", async () => {
  const store = openIndexStore(":memory:");
  onTestFinished(store.close);
  const readings: string[] = [];
  for (const stamp of ["first", "first", "edited"]) {
    await refresh(store, new Map([["slow.html", stamp]]), () => {
      readings.push(stamp);
      return runReader({ task: "html", bytes: Buffer.from("<div>".repeat(2_000_000)) }, 0.05);
    });
  }
  expect(readings).toEqual(["first", "edited"]);
  expect(store.problems()).toEqual([["slow.html", expect.stringContaining("too complex"), null]]);
});

it("frees the readers of a run that is cancelled or out of time", async () => {
  // Many minutes of OCR, for more readers than there are.
  const book = makePdf(Array(60).fill(await scannedPage(fullPage(1))));
  const books = Object.fromEntries([1, 2, 3, 4, 5].map((number) => [`books/${number}.pdf`, book]));
  const docs = tempFolder({ ...books, "note/a.pdf": makePdf([[["The tide stood at mark nine by noon."]]]) });
  const { call, until } = await startServe(["--docs", docs], { CONDUCTOR_HOME: tempFolder() });
  const start = async (request) =>
    (await call("POST", "/runs", { topic: "Where was the tide?", ...request })).body.run_id;

  const cancelled = await start({ docs: ["books"] });
  await until(cancelled, "running");
  await until(await start({ docs: ["books"], budget: { seconds: 1 } }), "waiting");
  await call("POST", `/runs/${cancelled}/cancel`, {});
  expect((await until(await start({ docs: ["note"] }), "complete")).final_report).toContain("mark nine");
});
