import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { utils, write } from "@e965/xlsx";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { readDocument, textOf } from "../../src/sources/read/document.ts";
import { readOffice } from "../../src/sources/read/office/office.ts";
import { docxParagraph, docxRun, makeDocx } from "../support/documents.ts";

const read = (name, content) => readDocument(Buffer.from(content), { url: `upload:${name}` });
const text = async (name, content) => textOf(await read(name, content));
const zip = (parts) => zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
const placed = ({ blocks }) => blocks.map(({ place, text }) => `${place}: ${text}`);

describe("Word", () => {
  const W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
  const styled = (properties, words) =>
    `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${words}</w:t></w:r>`;

  it("leaves out struck, deleted and hidden text, and keeps powers, symbols and ticks", async () => {
    const raised = (words) => styled('<w:vertAlign w:val="superscript"/>', words);
    const box = (state) =>
      `<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox>${state}</w:checkBox></w:ffData></w:fldChar></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>`;
    const runs = [
      [
        styled("", "Pay in "),
        styled("<w:strike/>", "60"),
        "<w:del><w:r><w:delText>45</w:delText></w:r></w:del>",
        docxRun("30"),
        styled("<w:vanish/>", " or never"),
      ],
      [
        docxRun("10"),
        raised("1"),
        raised("2"),
        styled("", " by the 1"),
        raised("st"),
        '<w:r><w:sym w:font="Symbol" w:char="F0B1"/></w:r>',
      ],
      [box("<w:checked/>"), docxRun("Tea"), box('<w:default w:val="0"/>'), docxRun("Milk")],
    ];
    const body = runs.map((paragraph) => `<w:p>${paragraph.join("")}</w:p>`).join("");
    expect(await text("a.docx", makeDocx(body))).toBe("Pay in 30\n\n10^12 by the 1st±\n\n☒Tea☐Milk");
  });

  it("numbers clauses whose level comes from their style", async () => {
    const level = (index, label) =>
      `<w:lvl w:ilvl="${index}"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="${label}"/></w:lvl>`;
    const style = (index) =>
      `<w:style w:type="paragraph" w:styleId="L${index}"><w:pPr><w:numPr><w:ilvl w:val="${index}"/><w:numId w:val="1"/></w:numPr></w:pPr></w:style>`;
    const parts = {
      "word/numbering.xml": `<w:numbering ${W}><w:abstractNum w:abstractNumId="0">${level(0, "%1.")}${level(1, "%1.%2")}</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>`,
      "word/styles.xml": `<w:styles ${W}>${style(0)}${style(1)}</w:styles>`,
    };
    const body = [0, 1, 1, 0].map(
      (index) => `<w:p><w:pPr><w:pStyle w:val="L${index}"/></w:pPr>${docxRun("Term")}</w:p>`,
    );
    expect(await text("a.docx", makeDocx(body.join(""), { parts }))).toBe("1. Term\n\n1.1 Term\n\n1.2 Term\n\n2. Term");
  });

  it("links a footnote's mark to its text, and takes no title from an empty property", async () => {
    const parts = { "docProps/core.xml": "<p><dc:title/><dc:creator>The author</dc:creator></p>" };
    const body = `<w:p><w:hyperlink r:id="link">${docxRun("Tides rise.")}</w:hyperlink><w:r><w:footnoteReference w:id="1"/></w:r></w:p>`;
    const { source, blocks } = await read("a.docx", makeDocx(body, { footnotes: ["Twice a day."], parts }));
    expect(source.title).toBe("a.docx");
    expect(blocks).toMatchObject([
      {
        text: "Tides rise.[1]",
        links: [
          { text: "Tides rise.", url: "https://example.org/" },
          { text: "[1]", url: "upload:a.docx#footnote-1" },
        ],
      },
      { text: "[1] Twice a day.", anchor: "footnote-1" },
    ]);
  });

  it("reads a table of 10,000 rows", async () => {
    const row = (number) =>
      `<w:tr><w:tc>${docxParagraph(`Port ${number}`)}</w:tc><w:tc>${docxParagraph(number)}</w:tc></w:tr>`;
    const table = `<w:tbl>${Array.from({ length: 10_000 }, (_, index) => row(index + 1)).join("")}</w:tbl>`;
    expect(await text("a.docx", makeDocx(table))).toContain("| Port 9999 | 9999 |\n| Port 10000 | 10000 |");
  });

  it("reads Word 97 from a buffer that starts at an odd address", async () => {
    const saved = readFileSync("test/fixtures/documents/revised.doc");
    const shifted = Buffer.concat([Buffer.alloc(1), saved, Buffer.from("\0E\0E")]).subarray(1);
    expect((await readOffice(shifted)).blocks).toMatchObject([{ text: "Pay in 30 days at berth B4." }]);
  });

  it("leaves out tracked deletions and hidden text in the format of Word 97", async () => {
    expect(await text("a.doc", readFileSync("test/fixtures/documents/revised.doc"))).toBe(
      "Pay in 30 days at berth B4.",
    );
  });

  it("reads the format of Word 97, with its lists and merged headings", async () => {
    const found = await text("dues.doc", readFileSync("test/fixtures/documents/dues.doc"));
    expect(found).toContain("10^6 litres, 5 m^2 and 2^-3, from the 1st of May. Pay in 30 days.");
    expect(found).toContain("1. One\n\na. Sub\n\nb. Sub two\n\n2. Two");
    expect(found).toContain("| Port | Height (m) Low | Height (m) High |\n| --- | --- | --- |\n| Hull | 0.9 | 7.5 |");
  });
});

it("reads RTF, whatever its name", async () => {
  const rtf = String.raw`{\rtf1\ansi Caf\'e9 sells {\strike 9} 10{\super 3} cups.\par}`;
  expect(await text("a.doc", rtf)).toBe("Café sells 10^3 cups.");
});

it("leaves out RTF's tracked deletions and hidden text, and reads UTF-8 in it", async () => {
  const rtf = String.raw`{\rtf1\ansi Zürich pays {\deleted\revauthdel1 60}30 €{\v  or never}.\par}`;
  expect(await text("a.rtf", rtf)).toBe("Zürich pays 30 €.");
});

it("reads OpenDocument text", async () => {
  const spaces = ["office", "text", "style"].map(
    (name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`,
  );
  const content = `<office:document-content ${spaces.join(" ")}><office:automatic-styles>
    <style:style style:name="T1" style:family="text"><style:text-properties style:text-position="super 58%"/></style:style>
    </office:automatic-styles><office:body><office:text><text:h text:outline-level="2">Tanks</text:h>
    <text:p>10<text:span text:style-name="T1">6</text:span> litres</text:p></office:text></office:body></office:document-content>`;
  const { blocks } = await read(
    "a.odt",
    zip({ mimetype: "application/vnd.oasis.opendocument.text", "content.xml": content }),
  );
  expect(blocks).toEqual([
    { type: "heading", text: "Tanks", level: 2 },
    { type: "text", text: "10^6 litres" },
  ]);
});

it("numbers slides in the order shown, and keeps their notes", async () => {
  const base = "http://schemas.openxmlformats.org";
  const spaces = `xmlns:p="${base}/presentationml/2006/main" xmlns:a="${base}/drawingml/2006/main" xmlns:r="${base}/officeDocument/2006/relationships"`;
  const page = (tag, words) =>
    `<p:${tag} ${spaces}><p:cSld><p:spTree><p:sp><p:txBody><a:p><a:r><a:t>${words}</a:t></a:r></a:p></p:txBody></p:sp></p:spTree></p:cSld></p:${tag}>`;
  const relations = (type, ...targets) =>
    `<Relationships xmlns="${base}/package/2006/relationships">${targets.map((target, index) => `<Relationship Id="r${index}" Type="${base}/officeDocument/2006/relationships/${type}" Target="${target}"/>`).join("")}</Relationships>`;
  const deck = zip({
    "_rels/.rels": relations("officeDocument", "ppt/presentation.xml"),
    "ppt/presentation.xml": `<p:presentation ${spaces}><p:sldIdLst><p:sldId r:id="r2"/><p:sldId r:id="r1"/><p:sldId r:id="r0"/></p:sldIdLst></p:presentation>`,
    "ppt/_rels/presentation.xml.rels": relations(
      "slide",
      "slides/slide1.xml",
      "slides/slide2.xml",
      "slides/slide3.xml",
    ),
    "ppt/slides/slide1.xml": page("sld", "Last"),
    "ppt/slides/slide2.xml": page("sld", ""),
    "ppt/slides/slide3.xml": page("sld", "First"),
    "ppt/slides/_rels/slide1.xml.rels": relations("notesSlide", "../notesSlides/notes.xml"),
    "ppt/notesSlides/notes.xml": page("notes", "Say thanks."),
  });
  expect(placed(await read("a.pptx", deck))).toEqual([
    "slide 1: First",
    "slide 3: Last",
    "slide 3: Speaker notes: Say thanks.",
  ]);
});

describe("EPUB", () => {
  const book = {
    mimetype: "application/epub+zip",
    "META-INF/container.xml": '<container><rootfile full-path="book/list.opf"/></container>',
    "book/list.opf": `<package><dc:title>Tides</dc:title><item id="a" href="a%20b.xhtml"/><item id="z" href="z.xhtml"/><itemref idref="z"/><itemref idref="a"/></package>`,
    "book/a b.xhtml": "<html><head><title/></head><body><p>Ebb.</p></body></html>",
    "book/z.xhtml": "<h1>Flow</h1>",
  };

  it("gives the chapters in reading order", async () => {
    const document = await read("a.epub", zip(book));
    expect(document.source.title).toBe("Tides");
    expect(textOf(document)).toBe("Flow\n\nEbb.");
  });

  it("goes by its style sheet for struck and raised text", async () => {
    const styled = {
      "book/look.css": ".old, p .other { color: red; text-decoration: line-through }\nspan.up{vertical-align:super}",
      "book/z.xhtml": `<link href="look.css"/><p><span class="old">9</span> 10<span class="up">3</span> <span class="other">cups</span></p>`,
    };
    expect(await text("a.epub", zip({ ...book, ...styled }))).toBe("10^3 cups\n\nEbb.");
  });

  it("names DRM", async () => {
    const locked = zip({ ...book, "META-INF/encryption.xml": '<CipherReference URI="book/z.xhtml"/>' });
    await expect(read("a.epub", locked)).rejects.toThrow("protected by DRM");
  });
});

describe("spreadsheets", () => {
  function workbook(rows, { bookType = "xlsx", merges = [], hidden = false } = {}) {
    const sheet = Object.assign(utils.aoa_to_sheet(rows), { "!merges": merges.map(utils.decode_range) });
    const book = utils.book_new(utils.aoa_to_sheet([]), "Empty");
    utils.book_append_sheet(book, sheet, "Dues");
    utils.book_set_sheet_visibility(book, "Dues", Number(hidden));
    return write(book, { bookType, type: "buffer" });
  }
  const number = (v, z) => ({ t: "n", v, z });

  it.each(["xlsx", "xls"])("gives values as %s shows them, under their merged headings and title", async (bookType) => {
    const rows = [
      ["Harbour dues"],
      ["In thousands of euros"],
      [],
      ["Port", "2024", null, "Due"],
      [null, "Paid", "Share"],
      ["Hull", number(1234.5, "#,##0.00"), number(0.256, "0.0%"), number(45_385, "m/d/yy")],
      [],
      ["Brest", number(-20, "0;(0)"), 123_456_789_012],
    ];
    const { blocks } = await read(`a.${bookType}`, workbook(rows, { bookType, merges: ["A4:A5", "B4:C4", "D4:D5"] }));
    expect(blocks).toEqual([
      { type: "heading", text: "Dues", level: 1, place: "Dues" },
      {
        type: "table",
        caption: "Harbour dues\nIn thousands of euros",
        place: "Dues!A1:D8",
        text: "| Port | 2024 Paid | 2024 Share | Due |\n| --- | --- | --- | --- |\n| Hull | 1,234.50 | 25.6% | 2024-04-03 |\n| Brest | (20) | 123456789012 |  |",
      },
    ]);
  });

  it("marks struck cells, and gives powers, dotted dates and text boxes", async () => {
    const rows = [
      ["Item", "Price", "Due", "Note"],
      ["Tank", 5, number(45_385, "dd.mm.yyyy"), "NOTE"],
    ];
    const parts = Object.entries(unzipSync(workbook(rows))).map(([name, part]) => [name, strFromU8(part)]);
    const { "xl/worksheets/sheet2.xml": sheet, "xl/styles.xml": styles, ...others } = Object.fromEntries(parts);
    const run = (font, words) => `<r><rPr>${font}</rPr><t>${words}</t></r>`;
    const note = run("<strike/>", "9") + run("<b/>", "10") + run('<vertAlign val="superscript"/>', "3");
    const struckStyle = styles.match(/<cellXfs count="(\d+)/)[1];
    const file = zip({
      ...others,
      "xl/styles.xml": styles
        .replace("</fonts>", "<font><strike/></font></fonts>")
        .replace("</cellXfs>", '<xf numFmtId="0" fontId="1"/></cellXfs>'),
      "xl/worksheets/sheet2.xml": sheet
        .replace('r="B2"', `r="B2" s="${struckStyle}"`)
        .replace('t="str"><v>NOTE</v>', `t="inlineStr"><is>${note}</is>`),
      "xl/worksheets/_rels/sheet2.xml.rels": '<Relationship Id="d" Type="drawing" Target="../drawings/drawing1.xml"/>',
      "xl/drawings/drawing1.xml":
        "<xdr:from><xdr:col>1</xdr:col><xdr:row>4</xdr:row></xdr:from><a:p><a:r><a:t>Unaudited.</a:t></a:r></a:p>",
    });
    expect(placed(await read("a.xlsx", file)).slice(1)).toEqual([
      "Dues!A1:D2: | Item | Price | Due | Note |\n| --- | --- | --- | --- |\n| Tank | [struck out] | 2024-04-03 | 10^3 |",
      "Dues!B5: Unaudited.",
    ]);
  });

  it("does the same in an XLS file, also far into its shared strings", async () => {
    // LibreOffice wrote it. Four hundred long notes, some in Greek, come before these rows.
    const text = placed(await read("a.xls", gunzipSync(readFileSync("test/fixtures/documents/struck.xls.gz")))).join(
      "\n",
    );
    expect(text).toContain("| Tank | [struck out] | 6 | 10^3 litres |");
    expect(text).toContain("| [struck out] | 7 | 8 | Pay within 30 days |");
  });

  it("parts the tables of a sheet, and makes no heading of a row of figures", async () => {
    const rows = [["Berths", 12], ["Cranes", 3], [], ["Port", "Depth"], ["Hull", 9], [], ["Measured in May."]];
    expect(placed(await read("a.xlsx", workbook(rows, { hidden: true })))).toEqual([
      "Dues: Dues (hidden sheet)",
      "Dues!A1:B2: |  |  |\n| --- | --- |\n| Berths | 12 |\n| Cranes | 3 |",
      "Dues!A4:B5: | Port | Depth |\n| --- | --- |\n| Hull | 9 |",
      "Dues!A7: Measured in May.",
    ]);
  });

  it("repeats the headings over each run of a long table, and shows a formula that has no value", async () => {
    const rows = [
      ["Port", "Depth"],
      ...Array.from({ length: 40 }, (_, index) => [`Port ${index}`, index]),
      ["All", { t: "n", f: "SUM(B2:B41)" }],
    ];
    expect(placed(await read("a.xlsx", workbook(rows))).at(-1)).toBe(
      "Dues!A42:B42: | Port | Depth |\n| --- | --- |\n| All | =SUM(B2:B41) |",
    );
  });

  it.each([
    ["tab-separated text", "Port\tDepth\nHull\t9\n"],
    ["a web page", "<table><tr><td>Port<td>Depth<tr><td>Hull<td>9</table>"],
    [
      "XML",
      workbook(
        [
          ["Port", "Depth"],
          ["Hull", 9],
        ],
        { bookType: "xlml" },
      ),
    ],
  ])("reads %s that was exported as .xls", async (_, content) => {
    expect(await text("a.xls", content)).toContain("| Port | Depth |\n| --- | --- |\n| Hull | 9 |");
  });
});
