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
    `${FACT} [1]. The array sent 60 GWh to the grid in 2023 [1]. The grid got power from the array [1].`,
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
  expect(model.requests[0].prompt.length).toBeLessThan(8000);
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
