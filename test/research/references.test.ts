import { expect, test } from "vitest";
import { makePdf } from "../support/documents.ts";
import { setUp } from "./setup.ts";

test("a paper in a page's bibliography does not become a source", async () => {
  const text = "Tidal turbines make power from currents.\n\nSmith, Tidal turbines at sea, https://doi.org/10.1000/sea";
  const writer = () => "Tidal turbines make power from currents [P1] (https://doi.org/10.1000/sea).";
  const { start, web } = await setUp({ pages: { "/review": { title: "A review", text } }, model: { writer } });
  const { report, markdown } = await start({ depth: "quick" });
  expect(report.sources).toMatchObject([{ title: "A review", url: `${web.url}/review` }]);
  expect(markdown).not.toMatch(/(?<!`)https:..doi/);
});

test("a PDF is cited by page, though neither its address nor its type says that it is one", async () => {
  const body = Buffer.from(makePdf([[["Tidal turbines make power from currents."]]]));
  const page = { title: "Tidal turbines", body, headers: { "content-type": "application/octet-stream" } };
  const { start, web } = await setUp({ pages: { "/download": page } });
  expect((await start()).report.sources).toMatchObject([{ url: `${web.url}/download`, pages: [1] }]);
});
