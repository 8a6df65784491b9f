import { deflateSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { readDocument, textOf } from "../../src/sources/read/document.ts";
import { makePdf } from "../support/documents.ts";

const read = (name, bytes, contentType) => readDocument(bytes, { url: `file:///${name}`, contentType });
const text = async (name, bytes) => textOf(await read(name, bytes));

describe("PDF", () => {
  it("is known by its first bytes, and gives pages, paragraphs, a title and a date", async () => {
    const first = [
      ["Tides", 72, 740, 20],
      ["The moon pulls the wa-", 72, 700],
      ["ter twice a day.", 72, 686],
    ];
    const pdf = makePdf([first, "photograph", [["Spring tides are the highest."]]], {
      info: "/CreationDate (D:20240305120000Z)",
    });
    const document = await read("download", pdf, "text/html");
    expect(document.source).toMatchObject({ title: "Tides", date: "2024-03-05" });
    expect(document.blocks.map(({ page, text }) => [page, text])).toEqual([
      [1, "Tides"],
      [1, "The moon pulls the water twice a day."],
      [3, "Spring tides are the highest."],
    ]);
  });

  it("keeps a table's rows and columns, with an empty cell", async () => {
    const rows = [
      ["Port", "Low", "High"],
      ["Brest", "", "7.1"],
      ["Hull", "0.9", "7.5"],
    ];
    const page = rows.flatMap((row, down) => row.map((cell, across) => [cell, 72 + 100 * across, 700 - 16 * down]));
    expect(await text("a.pdf", makePdf([page]))).toBe("Port   Low  High\nBrest        7.1\nHull   0.9   7.5");
  });
});

it("keeps a wrapped cell of a PDF table in its row", async () => {
  const page = [
    ["Port", 72, 700],
    ["Note", 200, 700],
    ["Hull", 72, 680],
    ["Silts up", 200, 680],
    ["each spring", 200, 666],
    ["Brest", 72, 646],
    ["Deep", 200, 646],
    ["The end.", 72, 620],
  ];
  expect(await text("a.pdf", makePdf([page]))).toMatch(/Hull {3}Silts up\n {7}each spring\nBrest {2}Deep\n\nThe end.$/);
});

const grid = (rows, top = 700, width = 100) =>
  rows.flatMap((row, down) => row.map((cell, across) => [cell, 72 + width * across, top - 16 * down]));

it("keeps a large figure with its own label, and makes no heading of it", async () => {
  const card = (label, figure, y) => [
    [label, 72, y, 9],
    [figure, 72, y - 26, 26],
  ];
  const page = [
    ...card("CARGO", "$810 million", 700),
    ...card("PROFIT", "$27 million", 630),
    ["The port had a quiet year, and its cranes stood idle for most of the winter.", 72, 540, 9],
  ];
  const { blocks } = await read("a.pdf", makePdf([page]));
  expect(blocks.slice(0, 2)).toMatchObject([
    { type: "text", text: "CARGO\n$810 million" },
    { type: "text", text: "PROFIT\n$27 million" },
  ]);
});

it("gives each row its own last cell, when that column is drawn first and upwards", async () => {
  const rows = grid([
    ["Firm", "Jobs", "Kind"],
    ["Keel", "60", "Layoff"],
    ["Mast", "12", "Closure"],
  ]);
  const isLast = ([, x]) => x > 200;
  const page = [...rows.filter(isLast).reverse(), ...rows.filter((cell) => !isLast(cell))];
  expect(await text("a.pdf", makePdf([page]))).toBe("Firm  Jobs  Kind\nKeel    60  Layoff\nMast    12  Closure");
});

it("lends a table's headings to the page on which it goes on", async () => {
  const pages = [
    grid([
      ["Port", "2023", "2024"],
      ["Hull", "41", "44"],
      ["Cork", "17", "19"],
    ]),
    grid(
      [
        ["Oban", "5", "6"],
        ["Wick", "8", "9"],
      ],
      600,
    ),
  ];
  const { blocks } = await read("a.pdf", makePdf(pages));
  expect(blocks[1]).toMatchObject({ page: 2, text: "Port  2023  2024\nOban     5     6\nWick     8     9" });
});

it("sets headings that run upwards over their columns", async () => {
  const headings = ["Cod", "Hake", "Ling"].map((name, across) => [name, 142 + 60 * across, 716, 12, "0 1 -1 0"]);
  const page = [
    ...headings,
    ...grid(
      [
        ["Hull", "41", "44", "12"],
        ["Cork", "17", "19", "30"],
      ],
      700,
      60,
    ),
  ];
  expect(await text("a.pdf", makePdf([page]))).toBe(
    "      Cod  Hake  Ling\nHull   41    44    12\nCork   17    19    30",
  );
});

it("joins a sentence across a page's short last line and its footer", async () => {
  const pages = [
    [
      ["The board found that the dredging of the outer channel, which began in May, was", 72, 300],
      ["in its view", 72, 286],
      ...grid([["Keel Ltd", "Annual report", "13"]], 230, 150).map((cell) => [...cell, 8]),
    ],
    [["not needed at all. The work was stopped."]],
  ];
  expect(await text("a.pdf", makePdf(pages))).toContain("was in its view not needed at all.");
});

it("keeps a word's own hyphen at a line's end, and reads overprinted text once", async () => {
  const page = [
    ["Crews who stay on for the winter must re-", 72, 700],
    ["sign before the boat sails.", 72, 686],
    ["Notice", 72, 600],
    ["Notice", 72.3, 600],
  ];
  expect(await text("a.pdf", makePdf([page]))).toBe(
    "Crews who stay on for the winter must re-sign before the boat sails.\n\nNotice",
  );
});

it("reads what was typed into a form, beside its label", async () => {
  const fields = [
    "/Subtype /Widget /FT /Tx /T (boat) /V (Guillemot) /Rect [150 695 300 712]",
    "/Subtype /Widget /FT /Tx /T (berth) /Rect [150 675 300 692]",
  ];
  const pdf = makePdf(
    [
      [
        ["Boat:", 72, 700],
        ["Berth:", 72, 680],
      ],
    ],
    { fields },
  );
  expect(await text("a.pdf", pdf)).toMatch(/^Boat: +Guillemot\nBerth: +___$/);
});

it("leaves out what a line strikes through, but not what is underlined or lies on a long or hidden rule", async () => {
  const lines = ["Pay within 6030 days.", "Underlined terms apply.", "A rule runs behind this."];
  const texts = lines.map((line, index) => `BT /F 12 Tf 72 ${700 - 50 * index} Td (${line}) Tj ET`);
  const rules = [
    "130 703.5 13.4 0.7 re f",
    "72 648.5 125 0.7 re f",
    "20 603.5 560 0.7 re f",
    "q 1 g 72 653.5 125 0.7 re f Q",
  ];
  const pdf = makePdf([{ deflated: deflateSync([...rules, ...texts].join("\n")) }]);
  expect(await text("a.pdf", pdf)).toMatch(
    /^Pay within +30 days\.\s+Underlined terms apply\.\s+A rule runs behind this\.$/,
  );
});

it("leaves out what a reviewer's annotation strikes", async () => {
  const fields = [
    "/Subtype /StrikeOut /C [1 0 0] /Rect [130 697 143 710] /QuadPoints [130 710 143 710 130 697 143 697]",
  ];
  expect(await text("a.pdf", makePdf([[["Pay within 6030 days."]]], { fields }))).toMatch(/^Pay within +30 days\.$/);
});

it.each([
  ["a black box drawn over it", (line) => `${line} 0 g 110 696 52 14 re f`, "Pay to █ at once."],
  ["black highlighting", (line) => `0 g 110 696 52 14 re f ${line}`, "Pay to █ at once."],
  ["a white box drawn over it", (line) => `${line} 1 g 110 696 52 14 re f`, "Pay to at once."],
  [
    "a white box and a new name over it",
    (line) => `${line} 1 g 110 696 52 14 re f 0 g BT /F 12 Tf 111 700 Td (Kittiwake) Tj ET`,
    "Pay to Kittiwake at once.",
  ],
  [
    "a black picture over it",
    (line) => `${line} 52 0 0 14 110 696 cm BI /W 1 /H 1 /CS /G /BPC 8 /F /AHx ID 00> EI`,
    "Pay to █ at once.",
  ],
  ["shading behind it", (line) => `0.8 g 110 696 52 14 re f 0 g ${line}`, "Pay to Guillemot at once."],
  ["a dark cell behind white type", (line) => `0 g 60 690 200 30 re f 1 g ${line}`, "Pay to Guillemot at once."],
  ["a box that is clipped away", (line) => `${line} 0 0 9 9 re W n 110 696 52 14 re f`, "Pay to Guillemot at once."],
])("reads a name with %s as a person sees it", async (_, draw, seen) => {
  const pdf = makePdf([{ deflated: deflateSync(draw("BT /F 12 Tf 72 700 Td (Pay to Guillemot at once.) Tj ET")) }]);
  expect((await text("a.pdf", pdf)).replaceAll(/ +/g, " ")).toBe(seen);
});

it("leaves out what a reviewer's black rectangle covers, but not what a yellow marker does", async () => {
  const fields = [
    "/Subtype /Square /IC [0 0 0] /C [0 0 0] /Rect [108 695 163 711]",
    "/Subtype /Highlight /C [1 1 0] /Rect [70 696 105 710] /QuadPoints [70 710 105 710 70 696 105 696]",
  ];
  expect(await text("a.pdf", makePdf([[["Pay to Guillemot at once."]]], { fields }))).toMatch(/^Pay to +█ +at once\.$/);
});
