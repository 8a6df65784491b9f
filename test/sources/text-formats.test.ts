import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { listDocuments } from "../../src/sources/local/walk.ts";
import { splitPassages } from "../../src/sources/passages.ts";
import { readDocument, textOf } from "../../src/sources/read/document.ts";

const read = (name, content) => readDocument(Buffer.from(content), { url: `file:///docs/${name}` });
const text = async (name, content) => textOf(await read(name, content));
const placed = ({ blocks }) => blocks.map(({ type, place, text }) => `${type}, ${place}: ${text}`);

describe("legacy encodings", () => {
  /** The bytes of a text, found by decoding every character that the encoding has. */
  function encode(words, encoding) {
    const decoder = new TextDecoder(encoding);
    const bytesOf = new Map();
    for (let code = 0xffff; code >= 0; code--) {
      const bytes = code < 256 ? [code] : [code >> 8, code & 255];
      bytesOf.set(decoder.decode(Uint8Array.from(bytes)), bytes);
    }
    return Buffer.from([...words].flatMap((character) => bytesOf.get(character)));
  }

  it.each([
    ["windows-1252", "La marée haute est prévue à midi près du quai."],
    ["windows-1251", "Прилив в порту начинается в шесть часов утра."],
    ["Shift_JIS", "港の満潮は朝六時に始まります。"],
    ["gb18030", "港口的涨潮从早上六点开始，请准时到达。"],
    ["UTF-16LE", "High water is at noon."],
  ])("reads and names %s", async (encoding, words) => {
    const bytes = encoding === "UTF-16LE" ? Buffer.from(words, "utf16le") : encode(words, encoding);
    expect(await read("a.txt", bytes)).toMatchObject({ encoding, blocks: [{ text: words }] });
  });

  it.each([
    ["too little to go by", Buffer.from("id,price\n1,\xa35\n", "latin1")],
    [
      "damaged UTF-8",
      Buffer.concat([Buffer.from("La marée est prévue à midi.\nPr"), Buffer.from([0xe8]), Buffer.from("s du quai.")]),
    ],
  ])("refuses %s, and names the line", async (_, bytes) => {
    await expect(read("a.txt", bytes)).rejects.toThrow(/unknown character encoding: line 2 /);
  });
});

it("drops characters that XML forbids", async () => {
  expect(await text("a.txt", "High\uffff water\ufffe")).toBe("High water");
});

it("gives Markdown's links, powers and indented code, and leaves out struck text", async () => {
  const markdown = `See [ports](../ports.md#hull "Hull"), [the tables][t] and note [1]. [Sic] ~~60~~ 30 &amp; 10<sup>6</sup>.

    if x:
      y()

- Item

    More of it.

[t]: https://example.org/t
[1]: https://example.org/1`;
  expect((await read("a.md", markdown)).blocks).toEqual([
    {
      type: "text",
      text: "See ports, the tables and note [1]. [Sic] 30 & 10^6.",
      links: [
        { text: "ports", url: "file:///ports.md#hull" },
        { text: "the tables", url: "https://example.org/t" },
        { text: "[1]", url: "https://example.org/1" },
      ],
    },
    { type: "code", text: "if x:\n  y()" },
    { type: "text", text: "- Item" },
    { type: "text", text: "More of it." },
  ]);
});

it.each([
  ["a footnote that is only an address", "[^1]: https://example.org/1", "[^1]: https://example.org/1"],
  ["citations side by side", "High.[1][2]\n\n[1]: https://a.example\n[2]: https://b.example", "High.[1][2]"],
  ["a line that ends in a NUL", "High water.\0", "High water."],
  ["a type in angle brackets", "It gives a List<String>, <b>always</b>.", "It gives a List<String>, always."],
  ["the text of a MkDocs note", "!!! note\n\n    It is **high**.", "!!! note\n\nIt is high."],
  [
    "an HTML table with an empty line in it",
    "<table>\n<tr><th>Port<th>Depth\n\n<tr><td>Hull<td>9\n</table>",
    "| Port | Depth |\n| --- | --- |\n| Hull | 9 |",
  ],
])("keeps %s in Markdown", async (_, markdown, expected) => {
  expect(await text("a.md", markdown)).toBe(expected);
});

it("ranks underlined headings by their first use", async () => {
  const { blocks } = await read("a.rst", "Tides\n=====\n\nEbb\n---\nIt falls.\n\nPorts\n=====\n");
  expect(blocks.map(({ text, level }) => `${level}: ${text}`)).toEqual([
    "1: Tides",
    "2: Ebb",
    "undefined: It falls.",
    "1: Ports",
  ]);
});

it.each([
  ["a.org", "#+title: Sea\n\n* Tides\nThey turn.\n** Ebb\nIt falls.", ["1: Tides", "2: Ebb"]],
  ["a.tex", "\\begin{document}\n\\section{Tides} They turn.\n\\subsection*{Ebb}\nIt falls.", ["2: Tides", "3: Ebb"]],
  ["a.txt", "Bring these:\n\n* Rope\n\n* Chain", []],
])("finds the headings of %s", async (name, content, expected) => {
  const headings = (await read(name, content)).blocks.filter(({ type }) => type === "heading");
  expect(headings.map(({ text, level }) => `${level}: ${text}`)).toEqual(expected);
});

it("counts paragraphs or rows where a file names no place", async () => {
  const places = async (name, content) => splitPassages(await read(name, content)).map(({ location }) => location);
  const paragraph = "The tide turns. ".repeat(30);
  expect(await places("a.md", `# Tides\n\n${paragraph}\n\n${paragraph}\n\n## Ebb\n\nIt falls.`)).toEqual([
    undefined,
    "¶ 2",
    "§ Ebb",
  ]);
  expect(await places("a.csv", `Port,Depth\n${`${"x".repeat(700)},9\n`.repeat(4)}`)).toEqual(["rows 1-3", "row 4"]);
});

it("reads a table that was copied with its fence", async () => {
  expect(await text("a.csv", "```csv\nPort,Depth\nHull,9\n```\n")).toBe(
    "| Port | Depth |\n| --- | --- |\n| Hull | 9 |",
  );
});

it("reads a page in UTF-8 that still declares its old encoding", async () => {
  expect(await text("a.html", "<meta charset=iso-8859-1><p>Marée")).toBe("Marée");
});

it.each([
  ["as UTF-16", (message) => Buffer.from(message, "utf16le")],
  ["with carriage returns alone", (message) => message.replaceAll("\n", "\r")],
])("reads an email that was saved again %s", async (_, save) => {
  const message = "From: office@example.org\nSubject: Tides\n\nHigh water is at noon.\n";
  expect(await text("a.eml", save(message))).toBe("From: office@example.org\nSubject: Tides\n\nHigh water is at noon.");
});

it("keeps source code as written, with its lines", async () => {
  const long = `def ebb():\n${"    fall()\n".repeat(79)}`;
  expect(placed(await read("tide.py", `\n${long}\n\ndef flow():\n\n    rise(a * b * c)\n`))).toEqual([
    `code, lines 2-81: ${long.trimEnd()}`,
    "code, lines 84-86: def flow():\n\n    rise(a * b * c)",
  ]);
  await expect(read("app.js", "a=1;".repeat(2000))).rejects.toThrow("minified code");
});

it("reads a notebook's text, code and results by cell", async () => {
  const table = "<table><tr><th>Port<th>Depth<tr><td>Hull<td>9</table>";
  const outputs = [
    { text: ["10%\r100%\n"] },
    { data: { "text/html": [table], "image/png": "AAAA" } },
    { ename: "KeyError", evalue: "'x'" },
  ];
  const cells = [
    { cell_type: "markdown", source: ["# Depths"] },
    { cell_type: "code", source: "show()", outputs },
  ];
  expect(placed(await read("a.ipynb", JSON.stringify({ cells })))).toEqual([
    "heading, cell 1: Depths",
    "code, cell 2: show()",
    "code, cell 2: 100%",
    "table, cell 2: | Port | Depth |\n| --- | --- |\n| Hull | 9 |",
    "code, cell 2: KeyError: 'x'",
  ]);
  await expect(read("a.ipynb", "{")).rejects.toThrow("broken notebook");
});

it("reads an email and its attachments, and names those that it leaves out", async () => {
  const attached = (name, type, content) =>
    `--b\nContent-Type: ${type}\nContent-Disposition: attachment; filename="${name}"\n\n${content}\n`;
  const document = await read(
    "a.eml",
    `From: Office <office@example.org>\nDate: Tue, 5 Mar 2024 23:30:00 -0800\nSubject: =?utf-8?q?Mar=C3=A9es?=
Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/plain\n\nSee the depths.
${attached("depths.csv", "text/csv", "Port;Depth\nHull;9")}${attached("horn.mp3", "audio/mpeg", "ID3")}${attached("logins.csv", "text/csv", "url,username,password\na,b,hunter")}--b--\n`,
  );
  expect(document.source).toMatchObject({ title: "Marées", date: "2024-03-05" });
  expect(textOf(document)).toMatch(/^From: Office <office@example.org>\n.*See the depths\./s);
  expect(placed(document).filter((line) => /^(table|text), \w+\.\w+:/.test(line))).toEqual([
    "table, depths.csv: | Port | Depth |\n| --- | --- |\n| Hull | 9 |",
    "text, horn.mp3: Not read (unsupported format (audio/mpeg)).",
    "text, logins.csv: Not read (left out: it is a store of passwords or keys).",
  ]);
});

describe("a folder", () => {
  async function listed(files) {
    const root = mkdtempSync(join(tmpdir(), "conductor-folder-"));
    onTestFinished(() => rmSync(root, { recursive: true }));
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), content);
    }
    const { stamps } = await listDocuments([join(root, "docs")]);
    return [...stamps.keys()].map((path) => relative(join(root, "docs"), path)).sort();
  }

  it("gives code, but no lock file, bundle, dump or secret", async () => {
    const names = [
      "Makefile",
      "tide.py",
      "package-lock.json",
      "yarn.lock",
      "app.min.js",
      "prod.env",
      ".env",
      "venv/site-packages/a.py",
    ];
    const files = Object.fromEntries(names.map((name) => [`docs/${name}`, "a"]));
    expect(await listed({ ...files, "docs/dump.json": " ".repeat(2e6) })).toEqual(["Makefile", "tide.py"]);
  });

  it("obeys a .gitignore above it only within a repository", async () => {
    const files = { ".gitignore": "new-*", "docs/new-prices.md": "a", "docs/old-prices.md": "a" };
    expect(await listed(files)).toEqual(["new-prices.md", "old-prices.md"]);
    expect(await listed({ ...files, ".git/HEAD": "" })).toEqual(["old-prices.md"]);
  });
});
