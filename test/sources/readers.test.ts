import { strToU8, zipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { docxToHtml, readDocument, textOf } from "../../src/sources/read/document.ts";
import { MAX_BYTES } from "../../src/sources/read/errors.ts";
import { runReader } from "../../src/sources/read/pool.ts";
import { docxParagraph, docxRun, makeDocx, makePdf } from "../support/documents.ts";

const read = (name, content, contentType = undefined) =>
  readDocument(Buffer.from(content), { url: `file:///docs/${name}`, contentType });
const text = async (name, content, contentType = undefined) => textOf(await read(name, content, contentType));

describe("Markdown and text", () => {
  it("takes the title and date from front matter, and leaves markup out of the text", async () => {
    const markdown = `---\ntitle: "Tides"\ndate: 2024-03-05\n---\n# Heading\n\nThe **moon** [pulls](https://a.example/x_(y))\non \`sea_level\`, 2 * 3 times.\n<!-- draft\nnote -->\n\n- one\n- two\n\n\`\`\`sh\n# not a heading\n\`\`\``;
    const document = await read("a.md", markdown);
    expect(document.source).toMatchObject({ title: "Tides", date: "2024-03-05", kind: "local" });
    expect(document.blocks).toMatchObject([
      { type: "heading", text: "Heading", level: 1 },
      { type: "text", text: "The moon pulls on sea_level, 2 * 3 times." },
      { type: "text", text: "- one\n- two" },
      { type: "code", text: "# not a heading" },
    ]);
  });

  it("leaves out comments wherever they stand, and takes no line above a rule for a heading", async () => {
    const markdown = "---\ntitle:\n---\n# Tides\n\n<!-- a --> High <!-- b -->water<!-- c -->\n***\n\n- Low\n---";
    const { source, blocks } = await read("a.md", markdown);
    expect(source.title).toBe("Tides");
    expect(blocks.map(({ type, text }) => `${type}: ${text}`)).toEqual([
      "heading: Tides",
      "text: High water",
      "text: - Low",
    ]);
  });

  it("reads a file the same with a byte order mark, CRLF or UTF-16", async () => {
    const clean = "# Café\n\n“Crêpes” cost €5.\n\nCity | Sold\n-|-\nZürich | 12\n";
    const expected = await read("a.md", clean);
    expect(textOf(expected)).toContain("| City | Sold |\n| --- | --- |\n| Zürich | 12 |");
    for (const saved of [`\ufeff${clean}`, clean.replaceAll("\n", "\r\n"), Buffer.from(`\ufeff${clean}`, "utf16le")]) {
      expect(await read("a.md", saved)).toMatchObject(expected);
    }
  });

  it("honours a declared charset", async () => {
    const bytes = Buffer.from("Menu\n\x93Caf\xe9\x94 \x805", "latin1");
    expect(await text("a.txt", bytes, "text/plain; charset=windows-1252")).toBe("Menu\n“Café” €5");
  });

  it("does not take a charset from HTML that a Markdown file quotes", async () => {
    expect(await text("a.md", '`<meta charset="iso-8859-1">` é')).toContain(" é");
  });

  it("titles plain text by a first line that stands apart, or else by its name", async () => {
    expect((await read("a.txt", "Tide tables\n\nHigh water is at noon.")).source.title).toBe("Tide tables");
    expect((await read("my%20notes.txt", "High water is at noon.\n\nBring boots.")).source.title).toBe("my notes.txt");
  });

  it("removes terminal escapes", async () => {
    expect(await text("a.txt", "\x1b[31mred\x1b[0m\x07 text")).toBe("red text");
  });
});

describe("CSV", () => {
  const table = "| city | price |\n| --- | --- |\n| Oslo | 1,5 |\n| Lima | 2,5 |";

  it.each([
    ["commas", 'city,price\nOslo,"1,5"\nLima,"2,5"\n'],
    ["semicolons", "city;price\nOslo;1,5\nLima;2,5\n"],
    ["tabs", "city\tprice\nOslo\t1,5\nLima\t2,5"],
    ["a separator hint and empty rows", "sep=;\ncity;price;\n;;\nOslo;1,5;\n\nLima;2,5;\n"],
  ])("reads %s", async (_, csv) => {
    expect(await text("a.csv", csv)).toBe(table);
  });

  it("keeps a title above the header out of the table", async () => {
    expect(await text("a.csv", "Prices;\ncity;price\nOslo;1,5\nLima;2,5")).toBe(`Prices\n\n${table}`);
  });

  it("keeps an empty cell of a tab-separated row in its column", async () => {
    expect(await text("a.tsv", "a\tb\tc\n1\t\t3\n\t5\t6")).toContain("| 1 |  | 3 |\n|  | 5 | 6 |");
  });

  it("joins a header of two rows", async () => {
    const csv = "Place,,Sales,\ncity,land,low,high\nOslo,Norway,1,2";
    expect(await text("a.csv", csv)).toContain("| Place city | Place land | Sales low | Sales high |\n| --- |");
  });
});

describe("DOCX", () => {
  const cell = (content) => `<w:tc>${docxParagraph(content)}</w:tc>`;
  const mathRun = (content) => `<m:r><m:t>${content}</m:t></m:r>`;
  const docx = makeDocx(
    `<w:p><w:hyperlink r:id="link">${docxRun("Tides rise.")}</w:hyperlink><w:r><w:footnoteReference w:id="1"/></w:r></w:p>
     <w:tbl><w:tr>${cell("Port")}${cell("High")}</w:tr><w:tr>${cell("Hull")}${cell("7.5")}</w:tr></w:tbl>
     <w:p><w:r><w:pict><v:shape><v:textbox><w:txbxContent>${docxParagraph("In a box")}</w:txbxContent></v:textbox></v:shape></w:pict></w:r></w:p>
     <w:p><m:oMath><m:f><m:num>${mathRun("a")}</m:num><m:den>${mathRun("b+c")}</m:den></m:f></m:oMath></w:p>`,
    { footnotes: ["Twice a day."], parts: { "docProps/core.xml": "<p><dc:title>Tides &amp; ports</dc:title></p>" } },
  );

  it("keeps tables, text boxes, equations and footnotes", async () => {
    const document = await read("a.docx", docx);
    expect(document.source.title).toBe("Tides & ports");
    expect(textOf(document)).toBe(
      "Tides rise.[1]\n\n| Port | High |\n| --- | --- |\n| Hull | 7.5 |\n\nIn a box\n\na/(b+c)\n\n[1] Twice a day.",
    );
  });

  it("has an HTML form with its links and footnotes", async () => {
    expect(await docxToHtml(docx)).toMatch(/href="https:\/\/example.org\/".*<li id="footnote-1"><p>Twice a day./);
  });
});

describe("files that cannot be read", () => {
  const office = Buffer.from("\xd0\xcf\x11\xe0", "latin1");
  const zipBomb = makeDocx("", { parts: { "word/styles.xml": " ".repeat(MAX_BYTES + 1) } });

  it.each([
    ["empty", "a.md", ""],
    ["empty", "blank.txt", " \n\n"],
    ["empty", "a.docx", makeDocx("")],
    ["broken", "a.pdf", "%PDF-1.4 and no more"],
    ["broken", "b.pdf", "not a PDF at all"],
    ["broken", "cut.docx", makeDocx(docxParagraph("Tides")).slice(0, 200)],
    ["broken", "a.csv", 'a,b\n1,"never closed\n2,3'],
    ["encrypted", "a.pdf", makePdf([[["Secret"]]], { encrypted: true })],
    ["encrypted", "a.docx", Buffer.concat([office, Buffer.from("EncryptedPackage", "utf16le")])],
    ["empty", "photograph.pdf", makePdf(["photograph"])],
    ["image-only", "a.docx", makeDocx("", { parts: { "word/media/image1.png": "" } })],
    ["broken", "a.doc", office],
    ["unsupported", "a.zip", zipSync({ "a.txt": strToU8("a") })],
    ["unsupported", "a.txt", Buffer.alloc(100)],
    ["oversized", "bomb.docx", zipBomb],
  ])("says %s for %s", async (reason, name, content) => {
    await expect(read(name, content)).rejects.toMatchObject({
      reason,
      message: expect.stringContaining(reason.replace("oversized", "too large")),
    });
  });

  it("refuses an oversized file before parsing it", async () => {
    await expect(readDocument(new Uint8Array(MAX_BYTES + 1), { url: "upload:a.txt" })).rejects.toThrow(
      "limit is 100 MB",
    );
  });

  it("stops a slow parse at its time limit or when cancelled, and carries on with the next", async () => {
    const slow = { task: "html", bytes: Buffer.from("<div>".repeat(2_000_000)) };
    await expect(runReader(slow, 0.05)).rejects.toMatchObject({ reason: "timeout" });
    await expect(runReader(slow, 60, AbortSignal.timeout(20))).rejects.toMatchObject({ name: "TimeoutError" });
    expect(await text("a.pdf", makePdf([[["Still here"]]]))).toBe("Still here");
  });
});
