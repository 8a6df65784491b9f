import { strFromU8, unzipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { publicFields } from "../../src/report/citations.ts";
import { renderDocx } from "../../src/report/docx.ts";
import { highlight } from "../../src/report/highlight.ts";
import { renderHtml } from "../../src/report/html.ts";
import { ENGLISH_LABELS } from "../../src/report/labels.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { renderPdf } from "../../src/report/pdf.ts";
import { loadSettings } from "../../src/settings.ts";
import { readDocument, textOf } from "../../src/sources/read/document.ts";
import { openBrowser } from "../../src/workspace/browser/browser.ts";
import { runAxe } from "../../src/workspace/browser/measure.ts";
import { describeWith } from "../support/programs.ts";

const HOSTILE = '<img src=x onerror="alert(1)">';
const claim = (text, passageId, quote, more = {}) => ({
  text,
  passageIds: [passageId],
  verdict: "supported",
  evidence: [{ passageId, quote }],
  ...more,
});

const report = {
  topic: "Tides",
  title: `Tidal power ${HOSTILE}`,
  language: "en",
  date: "2027-01-02",
  labels: ENGLISH_LABELS,
  notices: [],
  questions: [],
  disagreements: [],
  removed: [],
  gaps: ["Costs after 2022."],
  passages: [
    {
      id: "p1",
      sourceId: "web",
      text: `The array lies off Caithness. It has sent 50 GWh to the grid. ${HOSTILE}`,
      location: "§ Output",
      anchor: "output",
    },
    { id: "p2", sourceId: "file", text: "Power cost 178 pounds.", page: 4, location: "p. 4", ocr: true },
  ],
  sources: [
    { id: "web", number: 1, url: 'https://example.org/a"b', title: "MeyGen", date: "2023", pages: [], reason: "" },
    {
      id: "file",
      number: 2,
      url: "file:///private/folder/costs.pdf",
      path: "folder/costs.pdf",
      title: "Costs",
      pages: [4],
      reason: "",
    },
  ],
  sections: [
    {
      blocks: [
        {
          type: "paragraph",
          sentences: [
            claim("MeyGen has delivered 50 GWh.", "p1", "It has sent 50 GWh to the grid.", { singleSource: true }),
            claim("It is cheap.", "p2", "", { verdict: "unchecked", evidence: [] }),
          ],
        },
      ],
    },
    {
      heading: "Costs",
      blocks: [
        {
          type: "table",
          header: ["Year", "Price"],
          sentences: [claim("2022 | 178", "p2", "178", { cells: ["2022", "178"] })],
        },
        {
          type: "list",
          ordered: true,
          sentences: [
            claim("**Build** `arrays`:", "p1", "The array", { basis: "reasoned" }),
            claim("build <site>\n  --all", "p1", "The array", { code: {}, continues: true }),
            claim("Pay 356.", "p2", "178", { basis: "computed", formula: "178 * 2" }),
          ],
        },
      ],
    },
  ],
};

async function expectWholeReport(bytes) {
  const text = textOf(await readDocument(new Uint8Array(bytes), { url: "upload:report" })).replace(/\s+/g, " ");
  for (const part of [
    /50 GWh ?\[1\]/,
    /\(unchecked\)/,
    /178[ ^]?\[2\]/,
    /Costs after 2022/,
    /Costs, folder\/costs.pdf, p. 4 OCR/,
    /example.org, 2023, § Output/,
    /build <site> --all/,
    /Pay 356 \(= 178 × 2\)/,
    /‡ Reasoning/,
    /<img src=x/,
  ]) {
    expect(text).toMatch(part);
  }
}

test("overlapping quotes merge, and the pieces make up the passage", () => {
  const pieces = highlight("one two three four", ["two three", "one two", "absent"]);
  expect(pieces.map(({ text }) => text).join("")).toBe("one two three four");
  expect(pieces.flatMap(({ text, quoted }) => (quoted ? text : [])).join("")).toBe("one two three");
});

test("a DOCX holds the text, markers, table, gaps and references", async () => {
  await expectWholeReport(await renderDocx(report));
});

test("each reference in a DOCX has a bookmark of its own for the markers to lead to", async () => {
  const body = strFromU8(unzipSync(await renderDocx(report))["word/document.xml"]);
  expect(body.match(/(?<=<w:bookmarkStart )[^>]*(?=\/>)/g)).toEqual([
    'w:name="source_1" w:id="1"',
    'w:name="source_2" w:id="2"',
  ]);
});

test("a citation links to its page or section, and a file by its path from the given folder", async () => {
  const links = strFromU8(unzipSync(await renderDocx(report))["word/_rels/document.xml.rels"]);
  for (const text of [renderHtml(report), links]) {
    expect(text).toContain('"folder/costs.pdf#page=4"');
    expect(text).toContain('b#output"');
    expect(text).not.toContain("private");
  }
});

test("characters that XML forbids reach no part of a DOCX", async () => {
  const spoiled = JSON.parse(
    JSON.stringify(report).replace(/Costs|Tidal|build|MeyGen/g, "$&\\uffff\\u000b\\u0000\\ud800"),
  );
  const parts = Object.values(unzipSync(await renderDocx(spoiled))).map((part) => strFromU8(part));
  expect(parts.join("")).not.toMatch(/[\ufffd-\uffff]|(?![\t\r\n])\p{Cc}/u);
});

test("a report that was stored without places, paths or the newer labels still exports", async () => {
  const newer = ["path", "location", "anchor", "ocr", "reasoned", "computed", "codeSource", "more"];
  const stored = JSON.parse(JSON.stringify(report), (key, value) => (newer.includes(key) ? undefined : value));
  const docx = textOf(await readDocument(new Uint8Array(await renderDocx(stored)), { url: "upload:report" }));
  for (const text of [renderMarkdown(stored), renderHtml(stored), docx]) {
    expect(text).toContain("Costs, costs.pdf, p. 4");
    expect(text).not.toMatch(/undefined|private/);
  }
});

test("a claim gives its basis, its formula and the place of each quote", () => {
  expect(publicFields(report).claims.slice(-3)).toMatchObject([
    { text: "Build `arrays`:", basis: "reasoned" },
    { basis: "source", evidence: [{ source_id: "web", location: "§ Output" }] },
    { basis: "computed", formula: "178 * 2", evidence: [{ location: "p. 4" }] },
  ]);
});

describeWith(["chromium"], "in a browser", () => {
  test("a citation opens its passage with the supporting words marked, and hostile text stays text", async () => {
    const browser = await openBrowser(loadSettings());
    onTestFinished(browser.close);
    const { page, traffic } = await browser.newTab();
    await page.setContent(renderHtml(report));
    expect(await page.locator("mark").first().isVisible()).toBe(false);
    await page.getByRole("button", { name: "[1]" }).first().click();
    expect(await page.locator(":popover-open mark").innerText()).toBe("It has sent 50 GWh to the grid.");
    expect(await page.locator("img, script").count()).toBe(0);
    expect(await page.content()).not.toContain("/private/folder");
    expect([traffic.blocked, await runAxe(page)]).toEqual([[], []]);
  });

  test("a PDF holds the same", async () => {
    await expectWholeReport(await renderPdf(report, loadSettings()));
  });
});
