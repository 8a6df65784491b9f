import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { withoutCopies } from "../../src/sources/copies.ts";
import { splitPassages } from "../../src/sources/passages.ts";
import { rankPassages } from "../../src/sources/ranking.ts";
import { readDocument } from "../../src/sources/read/document.ts";
import { tableText } from "../../src/sources/tables.ts";

const split = (blocks, id = "s1") => splitPassages({ source: { id, url: "upload:a", title: "Title" }, blocks });

describe("passages", () => {
  it("take no heading from a whole index of terms", () => {
    const terms = Array.from({ length: 500 }, (_, n) => ({ type: "heading", text: `term_${n}`, level: 7 }));
    const passages = split([...terms, { type: "text", text: "See the tides." }]);
    expect(passages.at(-1).heading.length).toBeLessThan(320);
    expect(JSON.stringify(passages)).toContain("term_7,");
  });

  it("of long preformatted text end at a blank line", () => {
    const options = Array.from(
      { length: 30 },
      (_, n) => `-${n} does one thing,\n${"   and goes on\n".repeat(9)}   to its end.`,
    );
    const texts = split([{ type: "code", text: options.join("\n\n") }]).map(({ text }) => text);
    expect(texts.map((text) => text.trimEnd().slice(-4))).toEqual(["end.", "end.", "end."]);
    expect(texts.join("\n")).toBe(options.join("\n\n"));
  });

  it("carry their page and heading, and ids that depend only on source, place and text", () => {
    const blocks = [
      ...["Title", "Sea", "Tides"].map((text, index) => ({ type: "heading", text, level: index + 1, page: 1 })),
      { type: "text", text: "They rise.", page: 1 },
      { type: "text", text: "They fall.", page: 2 },
    ];
    const passages = split(blocks);
    expect(passages).toMatchObject([
      { text: "They rise.", page: 1, heading: "Sea › Tides" },
      { text: "They fall.", page: 2, heading: "Sea › Tides" },
    ]);
    expect(split([{ text: "They fall.", page: 2 }])[0].id).toBe(passages[1].id);
    expect(split(blocks, "s2")[1].id).not.toBe(passages[1].id);
  });

  it("name their section or term, and lead to its anchor", () => {
    const heading = (text, level, anchor) => ({ type: "heading", text, level, anchor });
    const passages = split([
      heading("Title", 1, "top"),
      { type: "text", text: "A tool." },
      heading("Options", 2, "options"),
      heading("-f", 7, "f"),
      heading("--force", 7, "force"),
      { type: "text", text: "Overwrites, like this:" },
      { type: "code", text: "tool -f\n\n  --now" },
      { type: "text", text: "Options may be joined.", closes: 7 },
      heading("See also", 2, "also"),
    ]);
    expect(passages.map(({ text, location, anchor, anchors }) => ({ text, location, anchor, anchors }))).toEqual([
      { text: "A tool.", anchors: ["top"] },
      {
        text: "Overwrites, like this:\n\ntool -f\n\n  --now",
        location: "§ -f, --force",
        anchor: "f",
        anchors: ["options", "f", "force"],
      },
      { text: "Options may be joined.", location: "§ Options", anchor: "options" },
      { text: "See also", anchor: "also", anchors: ["also"] },
    ]);
  });

  it("keep a table's caption with every piece, and a laid-out table whole", () => {
    const layout = Array.from({ length: 80 }, (_, n) => `Line ${n}      1,200      1,350      1,410`).join("\n");
    expect(split([{ type: "table", text: layout, caption: "Sales, in millions", page: 7 }])).toMatchObject([
      { text: `Sales, in millions\n\n${layout}`, location: "p. 7" },
    ]);
  });

  it("end at sentences, with or without spaces", () => {
    for (const sentence of [(n) => `Dr. Lee measured tide ${n} at 3.5 m. `, (n) => `第${n}次涨潮高三米。`]) {
      const passages = split([{ text: Array.from({ length: 200 }, (_, n) => sentence(n)).join("") }]);
      expect(passages.length).toBeGreaterThan(1);
      for (const { text } of passages) expect(text).toMatch(/^(Dr\. .* m\.|第.*。)$/);
    }
  });

  it("lose no text, and stay short", () => {
    const words = fc.array(fc.constantFrom(" ", ". ", "\n\n", "潮", "😀", "x".repeat(90)), {
      maxLength: 400,
      size: "max",
    });
    fc.assert(
      fc.property(words, (parts) => {
        const text = parts.map((part, index) => part + index).join("");
        const passages = split([{ text }]).map((passage) => passage.text);
        expect(passages.join("").replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
        expect(passages.every((passage) => passage.length <= 1002 && passage.isWellFormed())).toBe(true);
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  it("repeat a table's header in every piece of it", () => {
    const rows = Array.from({ length: 300 }, (_, n) => [`Port ${n}`, String(n)]);
    const passages = split([{ type: "table", text: tableText([["Port", "Height"], ...rows]) }]);
    expect(passages.length).toBeGreaterThan(2);
    for (const { text } of passages) expect(text).toMatch(/^\| Port \| Height \|\n\| --- \| --- \|\n\| Port \d/);
    expect(passages.flatMap(({ text }) => text.split("\n").slice(2))).toHaveLength(300);
  });
});

describe("ranking", () => {
  const rank = (query, ...texts) =>
    rankPassages(
      query,
      texts.map((text) => ({ id: text, sourceId: "s", text })),
      5,
    ).map(({ text }) => text);

  it("matches other forms of a word, and leaves out what shares none", () => {
    expect(rank("How do cafes survive crashes?", "The café survived a crash.", "How do you do?")).toEqual([
      "The café survived a crash.",
    ]);
  });

  it("prefers words that stand together", () => {
    const [apart, together] = ["Spring came late, cold, wet, grey: tide", "Came late, cold, wet, grey: spring tide"];
    expect(rank("spring tide", apart, together)[0]).toBe(together);
  });

  it.each([
    ["潮汐的原因", "月球引力是潮汐形成的主要原因。", "北京是中国的首都。"],
    ["カメラ", "新しいカメラを買いました。", "今日は雨です。"],
    ["ทะเล", "ฉันชอบไปทะเลมาก", "วันนี้ฝนตก"],
  ])("finds %s in text without spaces", (query, wanted, other) => {
    expect(rank(query, other, wanted)).toEqual([wanted]);
  });
});

describe("copies", () => {
  const areCopies = (...texts) => withoutCopies(texts, (text) => text).length === 1;
  const story = `The harbour board said that dredging would cost 40 million and begin in spring. Fishermen welcomed the plan,
    though several asked whether silt would smother the mussel beds beyond the breakwater. A survey ship will map the channel
    first, and divers will move any wrecks that they find. Work stops whenever seals are seen nearby, under rules agreed last
    winter with conservation groups, and ferries will keep running throughout on a reduced timetable.`;

  it("are the same text under another header and footer", () => {
    const reprint = `From our partners, 3 May.\n\n${story}\n\nShare this story.`;
    expect(withoutCopies([story, "Something else entirely.", reprint], (text) => text)).toHaveLength(2);
  });

  it("are not texts that differ in a figure or a denial, or that only quote one another", () => {
    expect(areCopies(story, story.replace("40", "55"))).toBe(false);
    expect(areCopies(story, story.replace("will keep", "will not keep"))).toBe(false);
    expect(areCopies(story, story.slice(0, 80))).toBe(false);
  });
});

it("keeps a section's place after a boxed note, and a sentence whole around an example", async () => {
  const long = "Gauges are read twice a day, and each reading goes into the harbour's log. ".repeat(5);
  const html = `<title>Manual</title><h2>Gauges</h2><h3>Reading</h3><p>${long}</p>
    <div class="note"><h2>Note</h2><p>${long}</p></div>
    <p>${long}Typing</p><pre>gauge -a</pre><p>is the same as naming every gauge.</p>`;
  const passages = splitPassages(await readDocument(Buffer.from(html), { url: "file:///manual.html" }));
  expect(new Set(passages.map(({ location }) => location))).toEqual(new Set(["§ Reading"]));
  expect(passages.at(-1).text).toMatch(/Typing\s+gauge -a\s+is the same as/);
});
