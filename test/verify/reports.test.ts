import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { readOutline } from "../../src/research/verify/file/outline.ts";
import { readBlocks } from "../../src/research/verify/file/statements.ts";

async function claims(content, name = "report.md") {
  const blocks = readBlocks(await readOutline(Buffer.from(content), `/${name}`));
  return blocks
    .flatMap(({ statements }) => statements.filter(({ isClaim }) => isClaim))
    .map(({ text, sources }) => [text, ...sources]);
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
  [
    "flattened numbers",
    `Seals swim.1 Fish pass.1,2\n\n#### **Works cited**\n\n1. A, accessed June 3, 2025, <${A}>\n2. ${B}`,
  ],
  [
    "flattened numbers before the stop, and a quoted list",
    `Seals swim1. Fish pass1,2.\n\n#### **Works cited**\n\n> 1. A, <${A}>  \n> 2. ${B}`,
  ],
  ["addresses under their titles", `Seals swim [1]. Fish pass [1][2].\n\n[1] Seals\n\n<${A}>\n\n[2] ${B}`],
  ["raised characters", `Seals swim.¹ Fish pass¹,².\n\n# Notes\n1. ${A}\n2. ${B}`],
  ["lenticular markers", `Seals swim【1†L3-L5】. Fish pass【1†L9】【2:0†source】.\n\n## Sources\n\n1. ${A}\n2. ${B}`],
  ["cite tags", `[cite_start]Seals swim [cite: 1]. Fish pass [cite: 1, 2].\n\n## Sources\n\n1. ${A}\n2. ${B}`],
  ["doubled carets", `Seals swim[^1^]. Fish pass[^1^][^2^].\n\n[^1^]: ${A}\n[^2^]: ${B}`],
  [
    "hidden footnotes",
    `Seals swim.[^1_1] Fish pass.[^1_1][^1_2]\n<span style="display:none">[^1_3]</span>\n\n[^1_1]: ${A}\n\n[^1_2]: ${B}\n\n[^1_3]: c.md`,
  ],
  [
    "links to anchors that it lacks",
    `Seals swim [[1]](#ref-1). Fish pass [[1]](#ref-1)[[2]](#ref-2).\n\n## References\n\n[1] ${A}\n\n[2] ${B}`,
  ],
  [
    "links to anchors",
    `Seals swim [[1]](#ref-1). Fish pass [[1]](#ref-1)[[2]](#ref-2).\n\n## References\n\n<a id="ref-1"></a>[1] ${A}\n\n<a id="ref-2"></a>[2] ${B}`,
  ],
  [
    "ibid.",
    `Seals swim.[^2] Fish pass.[^5][^4]\n\n[^1]: Lund, Seals, ${A}\n[^2]: Ibid., p. 2.\n[^3]: Roe, Fish, ${B}\n[^4]: Ibid.\n[^5]: Lund, op. cit., 7.`,
  ],
  [
    "authors and years",
    `Seals swim (Lund & Öst, 2020a, p. 4). Fish pass (see Lund et al. 2020a; WHO, 2019).\n\n## References\n\nLund, A., & Öst, B. (2020a). *Seals*. ${A}\nLund, A. (2020b). *Eels*. c.md\n\nWorld Health Organization (WHO). (2019). ${B}`,
  ],
  [
    "places after markers",
    `Seals swim [1]ᵃ. Fish pass [1]ᵃᵇ[2] (p. 3, p. 4)†.\n\n## Sources\n\n[1] ${A}\n\n[2] ${B}, [p. 3](${B}#page=3), [p. 4](${B}#page=4)`,
  ],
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

test("an author may be named in the sentence, a work may be missing, and a date cites nothing", async () => {
  const markdown = `Lund (2020) saw seals. Fish pass (Roe, 2018). It opened late (March 2020).\n\n# References\n\nLund, A. (2020). doi:10.1000/xy.`;
  expect(await claims(markdown)).toEqual([
    ["Lund saw seals.", "doi:10.1000/xy"],
    ["Fish pass.", "[Roe, 2018]"],
    ["It opened late (March 2020)."],
  ]);
});

test("a flattened number is told from a decimal", async () => {
  const markdown = `It opened in 2024.1 Model 3.1 Pro scored 4.2 in tests.2\n\nWorks cited\n\n1. ${A}\n2. ${B}`;
  expect(await claims(markdown)).toEqual([
    ["It opened in 2024.", A],
    ["Model 3.1 Pro scored 4.2 in tests.", B],
  ]);
});

test("a report cites in its commonest way, whatever else looks like a marker", async () => {
  const markdown = `Seals swim.1 Fish pass.2 It runs on python2. Use rows[0:5] for it.1\n\nWorks cited\n\n1. ${A}\n2. ${B}`;
  expect(await claims(markdown)).toEqual([
    ["Seals swim.", A],
    ["Fish pass.", B],
    ["It runs on python2."],
    ["Use rows[0:5] for it.", A],
  ]);
});

test("a closing list of linked markers, titles and addresses cites nothing for the text above it", async () => {
  const [page, marker] = ["https://a.test/x", (n) => `[\\[${n}\\]](https://a.test/x#:~:text=w${n})`];
  const markdown = `Seals swim${marker(1)}. Nobody knows why.\n\n---\n\n${marker(1)} ${marker(2)} Seals - A\n\n<${page}>`;
  expect(await claims(markdown)).toEqual([["Seals swim.", `${page}#:~:text=w1`], ["Nobody knows why."]]);
});

test("a sentence before its paragraph's citation is listed, and a source line cites the table above", async () => {
  const markdown = `The array was shut. Why? It has four turbines [1].\n\n| Site | GWh |\n|-|-|\n| MeyGen | 50 |\n\nSource: [1]\n\n[1] ${B}`;
  expect(await claims(markdown)).toEqual([["The array was shut."], ["It has four turbines.", B], ["MeyGen | 50", B]]);
});

test("rows and uncited sentences are claims, and code, headings and small talk are not", async () => {
  const markdown = `# Review of 2020\n\nHello. Use \`rows[1]\` here. Sales hit 40 m<sup>2</sup>. Lost [7].

\`\`\`\nx = 500 [1].\n\`\`\`\n\n| Site | GWh |\n|---|---|\n| MeyGen | 50 [1] |\n\n[1] ${B}`;
  expect(await claims(markdown)).toEqual([
    ["Use `rows[1]` here."],
    ["Sales hit 40 m2."],
    ["Lost.", "[7]"],
    ["MeyGen | 50", B],
  ]);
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
  expect(await claims(markdown)).toEqual([BOTH[0], ["Fish pass.", A, `${B}#page=57`]]);
});
