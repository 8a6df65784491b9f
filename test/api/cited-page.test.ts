import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { expect, it } from "vitest";
import { pictureOfPage } from "../../src/sources/read/document.ts";
import { makePdf } from "../support/documents.ts";
import { tempFolder } from "../support/folders.ts";
import { scannedPage } from "../support/scans.ts";
import { startServe } from "../support/serve.ts";
import { startWebServer } from "../support/web-server.ts";

const LINES = [
  ["The harbour dues were 4,750 euros in March.", 100, 500, 16],
  ["The pilots were paid 4,750 euros in April.", 100, 480, 16],
];
const TEXT = LINES.map(([text]) => text).join(" ");
const PDF = makePdf([[["A cover."]], LINES]);

/** The middle of the yellow on a picture, in points from the top left corner. */
async function markOn(png) {
  const { data, info } = await sharp(png).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  const sum = { x: 0, y: 0, count: 0 };
  for (let at = 0; at < data.length / 3; at++) {
    if (data[3 * at] - data[3 * at + 2] < 100) continue;
    Object.assign(sum, { x: sum.x + (at % info.width), y: sum.y + at / info.width, count: sum.count + 1 });
  }
  return { x: sum.x / sum.count / 2, y: sum.y / sum.count / 2 };
}

it.each([
  ["typed", async () => makePdf([LINES]), { x: 268, y: 307 }],
  ["turned", async () => makePdf([LINES], { rotate: 90 }), { x: 485, y: 268 }],
  ["scanned upside down", async () => makePdf([await scannedPage(LINES, 180)]), { x: 344, y: 485 }],
])("marks the figure that was quoted, and not its twin, on a page that is %s", async (_, make, place) => {
  const start = TEXT.lastIndexOf("4,750");
  const mark = await markOn(await pictureOfPage(await make(), { page: 1, text: TEXT, quoted: [[start, start + 5]] }));
  expect(mark).toEqual({ x: expect.closeTo(place.x, -1), y: expect.closeTo(place.y, -1) });
});

it("shows no page that holds a credential, even outside the passage", async () => {
  const pdf = makePdf([[...LINES, ["postgres://harbour:x7Kq2mVt9Lp4@db.internal/dues", 100, 200]]]);
  await expect(pictureOfPage(pdf, { page: 1, text: TEXT, quoted: [] })).rejects.toThrow("credential");
});

async function citedPage(server, request) {
  const id = (await server.call("POST", "/runs", { topic: "What were the harbour dues?", ...request })).body.run_id;
  await server.until(id, "complete");
  const { passages } = (await server.call("GET", `/runs/${id}/files/report.json`)).body;
  return `/runs/${id}/passages/${passages.find(({ page }) => page === 2).id}/page`;
}

it("serves a file's page only while the server offers that file, and it holds the passage", async () => {
  const [docs, env] = [tempFolder({ "dues.pdf": PDF }), { CONDUCTOR_HOME: tempFolder() }];
  const server = await startServe(["--docs", docs], env);
  const path = await citedPage(server, {});
  const refusal = async (from = server) => (await from.call("GET", path)).body.detail;
  expect((await server.call("GET", `${path}?quoted=0-9`)).headers.get("content-type")).toBe("image/png");
  expect((await server.call("GET", `${path}?quoted=x`)).status).toBe(422);
  expect((await server.call("GET", path.replace(/passages\/\w+/, "passages/none"))).status).toBe(404);

  const elsewhere = tempFolder({ "dues.pdf": PDF });
  expect(await refusal(await startServe(["--docs", elsewhere], env))).toContain("--docs");
  writeFileSync(join(docs, "dues.pdf"), makePdf([[["A cover."]], [["Salaries of the board, in confidence."]]]));
  expect(await refusal()).toContain("has changed");
  rmSync(join(docs, "dues.pdf"));
  symlinkSync(join(elsewhere, "dues.pdf"), join(docs, "dues.pdf"));
  expect(await refusal()).toContain("--docs");
});

it("serves the page of an upload, and of a PDF on the web", async () => {
  const web = await startWebServer(
    { "/dues.pdf": { body: PDF, headers: { "content-type": "application/pdf" } } },
    { search: () => ["/dues.pdf"] },
  );
  const server = await startServe([], { CONDUCTOR_HOME: tempFolder(), ...web.settings });
  const uploads = [{ name: "harbour dues #1.pdf", content: PDF.toString("base64") }];
  for (const request of [{ uploads }, {}]) {
    const reply = await server.call("GET", await citedPage(server, request));
    expect(reply.headers.get("content-type"), reply.body.detail).toBe("image/png");
  }
});
