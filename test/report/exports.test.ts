import { strFromU8, unzipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { renderDocx } from "../../src/report/docx.ts";
import { highlight } from "../../src/report/highlight.ts";
import { renderHtml } from "../../src/report/html.ts";
import { ENGLISH_LABELS } from "../../src/report/labels.ts";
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
    { id: "p1", sourceId: "web", text: `The array lies off Caithness. It has sent 50 GWh to the grid. ${HOSTILE}` },
    { id: "p2", sourceId: "file", text: "Power cost 178 pounds.", page: 4 },
  ],
  sources: [
    { id: "web", number: 1, url: 'https://example.org/a"b', title: "MeyGen", date: "2023", pages: [], reason: "" },
    { id: "file", number: 2, url: "file:///private/folder/costs.pdf", title: "Costs", pages: [4], reason: "" },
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
        { type: "list", ordered: true, sentences: [claim("Build `arrays`.", "p1", "The array")] },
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
    /Costs, costs.pdf, p. 4/,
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
