import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { startModelServer } from "../support/model-server.ts";
import { claimsIn, lenientCheck, researchScript } from "../support/research-model.ts";
import { startWebServer } from "../support/web-server.ts";

const FACT = "The array sent 50 GWh to the grid in 2023";
const verdictsOf = (result) => result.json().claims.map(({ verdict }) => verdict);

function setUp(files, env = {}) {
  const [folder, home] = [tempFolder(files), tempFolder()];
  return { folder, conductor: (...args) => runCli(args, { CONDUCTOR_HOME: home, ...env }, { cwd: folder }) };
}

test("with no model it decides what code can, names dead links, and exits 1 on an unsupported claim", async () => {
  const web = await startWebServer({ "/a": { title: "MeyGen", text: `${FACT}. It lies off Caithness.` } });
  const report = [
    `${FACT} [1]. The array sent 60 GWh [1]. The grid got power from the array [1].`,
    `Seals swim [2]. The array sent 70 GWh [1][2].\n\n[1] ${web.url}/a\n[2] ${web.url}/gone`,
  ].join(" ");
  const result = await setUp({ "r.md": report }, web.settings).conductor("verify", "r.md", "--json");
  expect(result.code).toBe(1);
  expect(verdictsOf(result)).toEqual(["supported", "unsupported", "unchecked", "unchecked", "unchecked"]);
  expect(result.json().claims[0]).toMatchObject({ text: `${FACT}.`, sources: [`${web.url}/a`] });
  expect(result.json().claims[3].reason).toContain("dead link");
  expect(web.fetched.sort()).toEqual(["/a", "/gone"]);
});

test("opens files only in the report's folder or under --docs, never hidden ones or through a link out", async () => {
  const cited = ["a%20b.md#top", "../docs/b.md", "b.md", "../secret.md", ".env", ".git/c.md", "out.md", "in.md"];
  const files = ["r/a b.md", "docs/b.md", "secret.md", "r/.env", "r/.git/c.md"].map((path) => [path, `${FACT}.`]);
  const report = cited.map((path) => `${FACT} [source](${path}).`).join("\n\n");
  const { folder, conductor } = setUp({ ...Object.fromEntries(files), "r/report.md": report });
  symlinkSync(join(folder, "secret.md"), join(folder, "r/out.md"));
  symlinkSync(join(folder, "r/.env"), join(folder, "r/in.md"));
  const result = await conductor("verify", "r/report.md", "--docs", "docs", "--json");
  expect(result.code).toBe(0);
  expect(verdictsOf(result)).toEqual([...Array(3).fill("supported"), ...Array(5).fill("unchecked")]);
  for (const { reason } of result.json().claims.slice(3)) expect(reason).toContain("not opened");
});

test("Conductor's own exports verify against the folder that they were made from", async () => {
  const model = await startModelServer(researchScript());
  const files = {
    "docs/tides/array notes.md": `# Array\n\n${FACT}. It lies off Caithness.`,
    "docs/notes.md": "Other.",
  };
  const { conductor } = setUp(files, model.env);
  const { id } = (await conductor("research", "What did the array send?", "--docs", "docs", "--json")).json();
  for (const file of ["r.md", "r.html", "r.docx"]) {
    await conductor("show", id, "-o", file);
    const result = await conductor("verify", file, "--docs", "docs", "--model", "none", "--json");
    expect(result.json().claims, file).toMatchObject([{ text: `${FACT}.`, verdict: "supported" }]);
  }
});

test("a name that several files have is not guessed at", async () => {
  const { conductor } = setUp({ "r.md": `${FACT} [1].\n\n[1] a.md`, "docs/x/a.md": FACT, "docs/y/a.md": FACT });
  const { claims } = (await conductor("verify", "r.md", "--docs", "docs", "--json")).json();
  expect(claims).toMatchObject([{ verdict: "unchecked", reason: expect.stringContaining("several files") }]);
});

test("a report is no source for itself", async () => {
  const result = await setUp({ "r.md": `${FACT}. [source](r.md)\n\n${FACT}.` }).conductor("verify", "r.md", "--json");
  expect(verdictsOf(result)).toEqual(["unchecked", "unchecked"]);
});

test("a model that misses its evidence in a long source is shown what its own words find", async () => {
  const model = await startModelServer(({ prompt }) => {
    const row = claimsIn(prompt)[0].lines.find(({ text }) => text.includes("Net income"));
    const check = row ? { ok: true, lines: [row.number] } : { ok: false, lines: [], search: "net income loss" };
    return { json: { checks: [{ claim: 1, ...check }] } };
  });
  const filler = Array.from({ length: 400 }, (_, n) => `Customer ${n} returned to profit from our help.`).join("\n\n");
  const table =
    "| $000 | 2021 | 2020 |\n|---|---|---|\n| Sales | 90 | 70 |\n| Costs | 70 | 80 |\n| Net income (loss) | 20 | (10) |";
  const files = {
    "r.md": "The firm returned to profit [source](a.md).",
    "a.md": `${filler}\n\n## Accounts\n\n${table}`,
  };
  const { claims } = (await setUp(files, model.env).conductor("verify", "r.md", "--json")).json();
  expect(model.requests).toHaveLength(2);
  expect(claims[0].evidence).toMatchObject([
    { quote: "| $000 | 2021 | 2020 |", location: "§ Accounts" },
    { quote: "| Net income (loss) | 20 | (10) |" },
  ]);
});

const RESULTS = `# Results

Turnover was $250 million in 2024, up from $200 million in 2023. Profit was $30 million in 2024. The firm had 640 staff.`;

test("with no model, right sums are left unchecked, and invented or misplaced figures are flagged", async () => {
  const verdicts = {
    "Turnover grew 25% in 2024": "unchecked",
    "Turnover rose by $50 million": "unchecked",
    "The margin was 12% in 2024": "unchecked",
    "The firm runs 300 plants in Germany": "unchecked",
    "Turnover would grow 56.25% in two such years": "unchecked",
    "Turnover was $200 million in 2024": "unsupported",
    "Its plant cost $9 million": "unsupported",
  };
  const cite = (text) => `${text} [source](${text.includes("Germany") ? "de.md" : "a.md"}).`;
  const files = {
    "r.md": Object.keys(verdicts).map(cite).join(" "),
    "a.md": RESULTS,
    "de.md": "Die Firma betreibt dreihundert Werke.",
  };
  expect(verdictsOf(await setUp(files).conductor("verify", "r.md", "--json"))).toEqual(Object.values(verdicts));
});

test("a sentence copied from a myth or from struck text is not supported, and checking nothing exits 4", async () => {
  const files = {
    "r.md":
      "Tides stop at night [source](list.html). Seals eat the cables [source](prose.md). The fee is waived [source](struck.html).",
    "list.html": "<h1>Tides</h1><p>People tell us that</p><ul><li>Tides stop at night.</li></ul>",
    "prose.md": "# Tides\n\n## Myths\n\nSeals eat the cables.",
    "struck.html": "<h1>Terms</h1><p><del>The fee is waived.</del></p><p>The fee is due.</p>",
  };
  const result = await setUp(files).conductor("verify", "r.md");
  expect(result.stdout).toContain(
    "Nothing could be checked. Each claim says why.\n\nClaims: 0 supported, 0 unsupported, 3 unchecked.",
  );
  expect(result.code).toBe(4);
});

test("with no model, code withholds a verdict that the rest of the source could overturn", async () => {
  const tales = Array.from({ length: 8 }, (_, n) => `The moon has ${n + 30} seas.`).join("\n\n");
  const files = {
    "far.md": `# Tides\n\nAll of these are myths.\n\n${tales}\n\nThe tide stops at night.`,
    "de.md": "# Irrtümer\n\nNachts steht die Flut still.",
    "table.md":
      "The year's figures are these.\n\n| Item | $ |\n|---|---|\n| Cash | 410 |\n| Debts | 370 |\n| Stock | 95 |\n| Loans | 60 |",
    "again.md":
      "The crew won the cup in 2010, and again in 2012. The fleet had 40 boats, up from 35 in the year before.",
    "r.md": `The tide stops at night [source](far.md). Nachts steht die Flut still [source](de.md).
      The crew won the cup in 2012 [source](again.md). The fleet had 35 boats [source](again.md).
      Net assets were $75 [source](table.md).`,
  };
  expect(verdictsOf(await setUp(files).conductor("verify", "r.md", "--json"))).toEqual(Array(5).fill("unchecked"));
});

test("a model sees the headings above a line, its sums are worked out again, and remarks are not listed", async () => {
  const replies = {
    "Turnover grew 25%.": { formula: "(250 - 200) / 200 * 100" },
    "Turnover rose by $60 million.": { formula: "250 - 200" },
    "Seals eat the cables.": { ok: false, why: "It is listed as a myth." },
    "Here is a summary.": { lines: [] },
  };
  const model = await startModelServer(({ prompt }) => ({
    json: { checks: claimsIn(prompt).map((claim) => ({ ...lenientCheck(claim), ...replies[claim.text] })) },
  }));
  const report =
    "Here is a summary. Turnover grew 25% [1]. Turnover rose by $60 million [1]. Seals eat the cables [1].\n\n[1] a.md";
  const files = { "r.md": report, "a.md": `${RESULTS}\n\n## Myths\n\nSeals eat the cables.` };
  const { claims } = (await setUp(files, model.env).conductor("verify", "r.md", "--json")).json();
  expect(model.requests[0].prompt).toMatch(/§ Myths\n\d+ Seals eat the cables/);
  expect(claims).toMatchObject([
    { verdict: "supported", basis: "computed", formula: "(250 - 200) / 200 * 100" },
    { verdict: "unsupported", reason: "250 - 200 is 50." },
    { verdict: "unsupported", reason: "It is listed as a myth." },
  ]);
});

test("a model reads the right part of a long source, and a larger budget finishes a capped run", async () => {
  const model = await startModelServer(({ prompt }) => {
    const onlyTheFact = (claim) => ({ ...claim, lines: claim.lines.filter(({ text }) => text.includes("GWh")) });
    return { json: { checks: claimsIn(prompt).map(onlyTheFact).map(lenientCheck) } };
  });
  const filler = "The tide came in and went out again.\n\n".repeat(5000);
  const files = { "r.md": "Output reached 50 GWh [source](long.txt).", "long.txt": `${filler}${FACT}.\n\n${filler}` };
  const { conductor } = setUp(files, model.env);
  const capped = await conductor("verify", "r.md", "--json", "--max-tokens", "10");
  expect(capped.json()).toMatchObject({ stopped_by: "tokens", claims: [{ verdict: "unchecked" }] });
  const resumed = await conductor("resume", capped.json().id, "--json", "--max-tokens", "50k");
  expect(resumed.json().claims).toMatchObject([{ verdict: "supported", evidence: [{ quote: `${FACT}.` }] }]);
  expect(model.requests[0].prompt.length).toBeLessThan(10_000);
});

test("Conductor's own report passes", async () => {
  const { conductor } = setUp({ "docs/tides.md": `# Tides\n\n${FACT}. Seals keep away from the array.` });
  await conductor("research", "What did the array send?", "--docs", "docs", "-o", "r.md");
  const result = await conductor("verify", "r.md");
  expect(result.code).toBe(0);
  expect(result.stdout).toMatch(/Claims: [1-9] supported, 0 unsupported, 0 unchecked/);
});

test("refuses a missing file, and a guessed model without consent", async () => {
  const env = { OPENAI_API_KEY: "sk-not-a-real-key", CONDUCTOR_MODEL_URL: (await startModelServer([])).url };
  const { conductor } = setUp({ "r.md": `${FACT} [source](a.md).` }, env);
  expect(await conductor("verify", "no.md")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no such file"),
  });
  expect(await conductor("verify", "r.md")).toMatchObject({ code: 2, stderr: expect.stringContaining("only guessed") });
});
