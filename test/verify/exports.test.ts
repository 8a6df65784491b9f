import { readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { renderDocx } from "../../src/report/docx.ts";
import { renderHtml } from "../../src/report/html.ts";
import { ENGLISH_LABELS } from "../../src/report/labels.ts";
import { renderMarkdown } from "../../src/report/markdown.ts";
import { renderPdf } from "../../src/report/pdf.ts";
import { readOutline } from "../../src/research/verify/file/outline.ts";
import { readBlocks } from "../../src/research/verify/file/statements.ts";
import { loadSettings } from "../../src/settings.ts";
import { runCli } from "../support/cli.ts";
import { makePdf } from "../support/documents.ts";
import { tempFolder } from "../support/folders.ts";
import { describeWith } from "../support/programs.ts";

async function claimsIn(content, name) {
  const blocks = readBlocks(await readOutline(Buffer.from(content), `/${name}`));
  return blocks.flatMap(({ statements }) => statements.filter(({ isClaim }) => isClaim));
}

const cited = (text, id, more) => ({ text, passageIds: [id], verdict: "supported", evidence: [], ...more });
const source = (id, number, path) => ({ id, number, path, url: `file:///x/${path}`, title: id, pages: [], reason: "" });
const OWN = {
  title: "Tidal power",
  language: "en",
  date: "2027-01-02",
  labels: ENGLISH_LABELS,
  notices: [],
  gaps: ["Costs after 2022 were not found."],
  removed: [],
  sources: [source("Array", 1, "2024/array notes.md"), source("Costs", 2, "costs.pdf"), source("Plan", 3, "plan.xlsx")],
  passages: [
    { id: "output", sourceId: "Array", location: "§ Output", anchor: "output" },
    { id: "seals", sourceId: "Array", location: "§ Seals", anchor: "seals" },
    { id: "costs", sourceId: "Costs", location: "p. 57", page: 57 },
    { id: "plan", sourceId: "Plan", location: "Next year!B7:C9" },
  ].map((passage) => ({ ...passage, text: "Words." })),
  sections: [
    {
      blocks: [
        {
          type: "paragraph",
          sentences: [
            cited("The array sent 50 GWh.", "output", { singleSource: true }),
            cited("Seals keep away.", "seals", { verdict: "unchecked" }),
            cited("Costs rose 12.5%.", "costs", { basis: "computed", formula: "(180 - 160) / 160 * 100" }),
            cited("Four turbines are planned.", "plan"),
            cited("So it is worth a trial.", "costs", { basis: "reasoned" }),
          ],
        },
      ],
    },
  ],
};

async function expectOwnClaims(content, name) {
  const claims = await claimsIn(content, name);
  const files = claims.map(({ sources }) => sources.map((one) => decodeURIComponent(one).replace(/#.*/, "")).join());
  expect(files).toEqual(["2024/array notes.md", "2024/array notes.md", "costs.pdf", "plan.xlsx", "costs.pdf"]);
  expect(claims.map(({ text }) => text)).toEqual(OWN.sections[0].blocks[0].sentences.map(({ text }) => text));
  expect(claims[2]).toMatchObject({ formula: "(180 - 160) / 160 × 100", fragments: ["page=57"] });
  expect(claims[4].basis).toBe("reasoned");
}

test.each([
  ["r.md", renderMarkdown],
  ["r.html", renderHtml],
  ["r.docx", renderDocx],
])("Conductor's own %s gives back its statements, files, working and reasoning", async (name, render) => {
  await expectOwnClaims(await render(OWN), name);
});

describeWith(["chromium"], "Conductor's own PDF", () => {
  test("gives back the same", () => renderPdf(OWN, loadSettings()).then((pdf) => expectOwnClaims(pdf, "r.pdf")));
});

test("a PDF's raised numbers lead to references that hang from their numbers and run over a page", async () => {
  const pdf = makePdf([
    [
      ["Seals keep away from the blades.", 72, 700],
      ["2", 249, 705, 7],
      ["Works cited", 72, 640, 16],
      ["1.", 72, 610],
      ["A long account of the tides, accessed June 3, 2025,", 110, 610],
      ["https://a.test/tides", 110, 596],
      ["2.", 72, 582],
      ["A longer account of the seals, accessed June 3, 2025,", 110, 582],
    ],
    [["https://a.test/seals", 110, 700]],
  ]);
  expect(await claimsIn(pdf, "r.pdf")).toMatchObject([
    { text: "Seals keep away from the blades.", sources: ["https://a.test/seals"] },
  ]);
});

test("the checked report is saved with its failing sentences marked, and its text stays text", async () => {
  const report =
    "# Brief\n\nThe array sent 60 GWh [1]. It lies off Caithness [1]. Use &lt;script> tags [2].\n\n[1] a.md";
  const folder = tempFolder({ "r.md": report, "a.md": "The array sent 50 GWh. It lies off Caithness." });
  const env = { CONDUCTOR_HOME: tempFolder() };
  const conductor = (...args) => runCli(args, env, { cwd: folder });
  const checked = await conductor("verify", "r.md", "--json", "-o", "out.html");
  expect(checked.code).toBe(1);
  const html = readFileSync(join(folder, "out.html"), "utf8");
  expect(html.match(/<span class="claim failed">[^<]*/g)).toEqual(['<span class="claim failed">The array sent 60 GWh']);
  expect(html).toContain("(unsupported: The source gives 50 GWh, not 60 GWh)");
  expect(html).toContain("<mark>It lies off Caithness.</mark>");
  expect(html).toMatch(/Use &lt;script&gt; tags.*unchecked: \[2\]: the report has no such reference/);

  await conductor("show", checked.json().id, "-o", "out.docx");
  const xml = strFromU8(unzipSync(readFileSync(join(folder, "out.docx")))["word/document.xml"]);
  const shaded = [...xml.matchAll(/<w:shd [^>]*\/><\/w:rPr><w:t[^>]*>([^<]*)/g)].map(([, text]) => text).join("");
  expect(shaded).toBe("The array sent 60 GWh (unsupported: The source gives 50 GWh, not 60 GWh)");
});
