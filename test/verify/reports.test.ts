import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { readOutline } from "../../src/research/verify/file/blocks.ts";
import { statementsOf } from "../../src/research/verify/file/statements.ts";

async function claims(content, name = "report.md") {
  const statements = statementsOf(await readOutline(Buffer.from(content), `/${name}`));
  return statements.map(({ text, sources }) => [text, ...sources]);
}

const [A, B] = ["https://a.test/x_(y)?q=1&r=é", "notes/b.md"];
const BOTH = [
  ["Seals swim.", A],
  ["Fish pass.", A, B],
];

test.each([
  ["links in brackets", `Seals swim ([A](${A})). Fish pass ([A](${A}), [B](${B})).`],
  ["links on words", `[Seals swim](${A}). [Fish](${A}) [pass](${B}).`],
  ["links after the full stop", `Seals swim. [source](${A}) Fish pass. [Times](${A}), [Notes](${B})`],
  ["numbered links", `Seals swim [[1]](${A}). Fish pass [1](${A})[2](${B}).`],
  ["a bare address", `Seals swim (${A}). Fish pass <${A}> [2](${B}).`],
  ["footnotes", `Seals swim.[^a] Fish pass.[^a][^2]\n\n[^a]: ${A}\n[^2]: See [B](${B}), 2020.`],
  ["link definitions", `Seals swim [1]. Fish pass [1][2].\n\n[1]: ${A}\n[2]: ${B}`],
  ["bracketed references", `Seals swim [1]. Fish pass [1, 2].\n\nSources:\n[1] Title, 2020. ${A}\n[2] \`${B}\``],
  ["a numbered list", `Seals swim.[1] Fish pass.[1-2]\n\n## References\n\n1. [Title](${A})\n2. ${B}`],
  ["a list under any heading", `Seals swim [1]. Fish pass [1], [2].\n\n## Bronnen\n\n1. ${A}\n\n2. ${B}`],
  ["a list of bullets", `Seals swim [1]. Fish pass [1][2].\n\n**Sources**\n\n- [1] ${A}\n- [2] ${B}\n`],
  ["raised numbers", `Seals swim.<sup>1</sup> Fish pass.<sup>1,2</sup>\n\n# Notes\n1. ${A}\n2. ${B}`],
])("Markdown with %s", async (_, markdown) => expect(await claims(markdown)).toEqual(BOTH));

test("HTML, whose markers lead to its notes", async () => {
  const cite = (number) => `<sup id="back${number}"><a href="#n${number}">[${number}]</a></sup>`;
  const html = `<html><head><title>In 2020.</title><script>x = 500.</script></head><body>
    <p>Seals swim.${cite(1)} Fish\npass.${cite(1)}${cite(2)}</p>
    <ol><li id="n1"><a href="#back1">^</a> <a href="${A}">A</a></li><li id="n2"><p><a href="${B}">B</a></p></li></ol>`;
  expect(await claims(html, "report.html")).toEqual(BOTH);
});

test("a link after the full stop belongs to the sentence before, unless it starts the next", async () => {
  expect(await claims(`Seals swim. [Times](${A}) They dive. [Fish](${B}) pass.`)).toEqual([
    ["Seals swim.", A],
    ["Fish pass.", B],
  ]);
});

test("a paragraph that a note links back to is not taken for a note", async () => {
  const html = `<p><a href="${A}">Seals</a> swim. Fish pass<a id="r" href="#n">1</a>.</p>
    <p id="n">${A} <a href="#r">↩</a></p>`;
  expect(await claims(html, "report.html")).toEqual([
    ["Seals swim.", A],
    ["Fish pass.", A],
  ]);
});

test("DOCX with footnotes", async () => {
  const ns = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
  const run = (text) => `<w:r><w:t xml:space="preserve">${text.replaceAll("&", "&amp;")}</w:t></w:r>`;
  const cite = (id) => `<w:r><w:footnoteReference w:id="${id}"/></w:r>`;
  const notes = [A, A, B].map((source, id) => `<w:footnote w:id="${id + 1}"><w:p>${run(source)}</w:p></w:footnote>`);
  const body = `<w:p>${run("Seals swim.")}${cite(1)}${run(" Fish pass.")}${cite(2)}${cite(3)}</w:p>`;
  const docx = zipSync({
    "word/document.xml": strToU8(`<w:document ${ns}><w:body>${body}</w:body></w:document>`),
    "word/footnotes.xml": strToU8(`<w:footnotes ${ns}>${notes.join("")}</w:footnotes>`),
  });
  expect(await claims(docx, "report.docx")).toEqual(BOTH);
});

test("rows and uncited figures are claims, and code, headings and small talk are not", async () => {
  const markdown = `# Review of 2020\n\nHello. Use \`rows[1]\` here. Sales hit 40 m<sup>2</sup>. Lost [7].

\`\`\`\nx = 500 [1].\n\`\`\`\n\n| Site | GWh |\n|---|---|\n| MeyGen | 50 [1] |\n\n[1] ${B}`;
  expect(await claims(markdown)).toEqual([["Sales hit 40 m2."], ["Lost.", "[7]"], ["MeyGen | 50", B]]);
});

test("Chinese sentences and markers", async () => {
  expect(await claims(`海豹会游泳[1]。鱼能通过。【1】\n\n## 参考文献\n\n[1] ${B}`)).toEqual([
    ["海豹会游泳。", B],
    ["鱼能通过。", B],
  ]);
});

test("the places and signs after Conductor's own markers are no part of a claim", async () => {
  const markdown = `Seals swim [1]ᵃ†. Fish pass [1]ᵃᵇ[2] (p. 3 OCR, p. 57)‡.\n\n## Sources\n
[1] [A](${A}), ᵃ[§ One](${A}#one), ᵇ§ Two\n\n[2] B, [p. 57](${B}#page=57)\n\n## About this report\n\nResearched.`;
  expect(await claims(markdown)).toEqual(BOTH);
});
