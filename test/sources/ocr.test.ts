import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import sharp from "sharp";
import { expect, it } from "vitest";
import { readDocument, textOf } from "../../src/sources/read/document.ts";
import { runCli } from "../support/cli.ts";
import { makePdf } from "../support/documents.ts";
import { tempFolder } from "../support/folders.ts";
import { ILLEGIBLE, scannedPage, scanOf } from "../support/scans.ts";

const read = (name, bytes) => readDocument(bytes, { url: `file:///${name}` });
const SENTENCE = "The harbour dues rose to 4,750 euros in the spring, and the pilots were paid in full.";
const LETTER = [
  ["The harbour dues rose to 4,750 euros in the", 130, 410, 16],
  ["spring, and the pilots were paid in full.", 130, 390, 16],
];

it("recognises the scanned pages of a PDF, marks only those, and lists the ones it cannot read", async () => {
  const pages = [[["A typed cover."]], await scannedPage(LETTER, 2), await scannedPage(ILLEGIBLE), "photograph"];
  const { blocks, scannedPages } = await read("a.pdf", makePdf(pages));
  expect(blocks).toEqual([
    { type: "text", page: 1, text: "A typed cover." },
    { type: "text", page: 2, text: SENTENCE, ocr: true },
  ]);
  expect(scannedPages).toEqual([3]);
});

it.each([
  ["upside-down.jpg", (image) => image.rotate(180).jpeg()],
  ["sideways.webp", (image) => image.rotate(270).webp()],
  ["dark-screen.png", (image) => image.negate({ alpha: false }).png()],
])("reads %s", async (name, save) => {
  expect(textOf(await read(name, await save(await scanOf(LETTER)).toBuffer()))).toBe(SENTENCE);
});

it("passes over a folder's photographs, and names a picture that is cut short or illegible", async () => {
  const sky = sharp({ create: { width: 800, height: 600, channels: 3, background: "skyblue" } });
  const letter = await (await scanOf(LETTER)).png().toBuffer();
  const docs = tempFolder({
    "letter.png": letter,
    "sky.jpg": await sky.jpeg().toBuffer(),
    "cut.png": letter.subarray(0, letter.length / 2),
    "blurred.pdf": makePdf([await scannedPage(ILLEGIBLE)]),
  });
  const { stdout, stderr } = await runCli(["research", "What were the harbour dues?", "--docs", docs], {
    CONDUCTOR_HOME: tempFolder(),
  });
  expect(stdout, stderr).toContain("4,750 euros");
  expect(stdout).toContain("OCR marks text that was recognised in a picture");
  expect(stdout).toContain("Files: 3 found, 1 read");
  expect(stdout).toMatch(/cut\.png: broken picture/);
  expect(stdout).toMatch(/blurred\.pdf: image-only.*conductor doctor/);
});

it("takes added languages from the folder that doctor names", async () => {
  const env = { CONDUCTOR_HOME: tempFolder() };
  const folder = join(env.CONDUCTOR_HOME, "ocr");
  const english = join(dirname(createRequire(import.meta.url).resolve("@tesseract.js-data/eng")), "4.0.0_best_int");
  mkdirSync(folder);
  writeFileSync(join(folder, "sco.traineddata"), readFileSync(join(english, "eng.traineddata.gz")));
  const { stdout } = await runCli(["doctor", "--offline"], env);
  expect(stdout).toContain("eng, sco");
  expect(stdout).toContain(folder);
  const docs = tempFolder({ "a.png": await (await scanOf(LETTER)).png().toBuffer() });
  expect((await runCli(["read", join(docs, "a.png")], env)).json()).toMatchObject({ text: SENTENCE, ocr: true });
});
