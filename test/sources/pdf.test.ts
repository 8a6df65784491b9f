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
