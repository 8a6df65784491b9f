import { describe, expect, test } from "vitest";
import { makePdf } from "../support/documents.ts";
import {
  afterLooking,
  claimsIn,
  findingOf,
  lenientCheck,
  passagesIn,
  planOf,
  toolCall,
} from "../support/research-model.ts";
import { FILES, setUp, TOPIC } from "./setup.ts";

const filler = (subject) => `<p>${`Much more is said of ${subject} here. `.repeat(25)}</p>`.repeat(3);
const page = (title, body) => `<html><head><title>${title}</title></head><body><h1>${title}</h1>${body}</body></html>`;
const MANUAL = {
  "guide/sync.html": page(
    "Syncing",
    `<h2 id="how">How it works</h2><p>Mirroring copies every change. It has <a href="limits.html#hard">limits</a>.</p>
     <h2 id="history">History</h2>${filler("history")}<h2 id="speed">Speed</h2>${filler("speed")}`,
  ),
  "guide/limits.html": page(
    "Restrictions",
    `<h2 id="soft">Soft</h2>${filler("quotas")}<h2 id="hard">Hard</h2><p>Counters are never copied, see copy_all.</p>`,
  ),
  "report.pdf": makePdf([[["The first page is a cover."]], [["Revenue was 1,874 in the year."]]]),
};

/** Runs one researcher that makes these calls, one a turn, and then keeps all that it has seen. */
async function look(calls, { files = MANUAL, ...more } = {}) {
  const researcher = (request) => {
    const call = calls[request.turn];
    return call && toolCall(...(typeof call === "function" ? call(request) : call));
  };
  const world = await setUp({
    files,
    model: { planner: () => planOf(["mirroring"], { kind: "fact" }), researcher, ...more },
  });
  const run = await world.start({ depth: "standard" });
  return { ...world, run, results: world.requestsOf("researcher").at(-1).toolResults };
}

const linkTo = (text, { last }) => new RegExp(`(D\\d+) ${text}`).exec(last)[1];

describe("a researcher", () => {
  test("opens a passage's section, follows its link, and the citation names the place", async () => {
    const { run, results } = await look([
      ["open", { target: "guide/sync.html", at: "Speed" }],
      ["search", { words: "zzz" }],
    ]);
    expect(results[0]).toContain("Much more is said of speed");
    expect(results[0]).not.toContain("of history");
    expect(results[1]).toContain("Nothing matches.");
    expect(run.fields.claims[0].evidence[0].location).toBe("§ How it works");

    const followed = await look([
      ["open", { target: "P1" }],
      (request) => ["open", { target: linkTo("limits", request) }],
    ]);
    expect(passagesIn(followed.results[1]).at(-1)).toMatchObject({
      place: "Hard",
      text: expect.stringMatching(/^Counters/),
    });
    expect(followed.run.report.passages.at(-1)).toMatchObject({ location: "§ Hard", anchor: "hard" });
    expect(
      followed.run.events.filter(({ type }) => type === "agent.tool").map(({ data }) => [data.tool, data.subject]),
    ).toEqual([
      ["search", "mirroring"],
      ["search", TOPIC],
      ["open", "Syncing"],
      ["open", "limits"],
    ]);
  });

  test("lists a folder, reads an outline, finds exact text and opens a page", async () => {
    const { results } = await look([
      ["list", { folder: "guide" }],
      ["outline", { target: "limits.html" }],
      ["find", { text: "COPY_ALL", within: "guide" }],
      ["open", { target: "report.pdf", at: "p. 2" }],
      ["search", { words: "revenue", within: "guide" }],
    ]);
    expect(results[0]).toContain("guide/limits.html: Restrictions\nguide/sync.html: Syncing");
    expect(results[1]).toContain("Soft\nHard");
    expect(passagesIn(results[2]).map(({ text }) => text)).toEqual(["Counters are never copied, see copy_all."]);
    expect(passagesIn(results[3]).at(-1)).toMatchObject({ place: "p. 2", text: "Revenue was 1,874 in the year." });
    expect(results[4]).toContain("Nothing matches.");
  });

  test("that finds a page's footer by its words is shown the page's table", async () => {
    const rows = ["Cash", "Stock", "Plant", "Land", "Goodwill"].flatMap((label, row) =>
      [label, `${row + 1},250`, `${row + 1},100`].map((cell, column) => [cell, 72 + 180 * column, 700 - 14 * row]),
    );
    const files = {
      "a.md": "Mirroring.",
      "year.pdf": makePdf([[...rows, ["See the notes to the balance sheet.", 72, 400]]]),
    };
    const { results } = await look([["search", { words: "balance sheet" }]], { files });
    expect(results[0]).toMatch(/Goodwill.*5,250/);
  });

  test("that names a program and an option is shown the option, which does not repeat the name", async () => {
    const options =
      "<dl><dt>--quiet</dt><dd>Prints only errors.</dd><dt>--version</dt><dd>Prints tidectl's version.</dd></dl>";
    const files = { "a.md": "Mirroring.", "tidectl.html": page("tidectl", `<p>tidectl [option]</p>${options}`) };
    const { results } = await look([["search", { words: "tidectl quiet" }]], { files });
    expect(results[0]).toContain("Prints only errors.");
  });

  test("gets the next passages that hold a text by asking again", async () => {
    const parts = Array.from({ length: 9 }, (_, n) => `Valve ${n}. ${`Word${n} `.repeat(120)}`);
    const find = ["find", { text: "valve" }];
    const { results } = await look([find, find], { files: { "a.md": "Mirroring.", "b.md": parts.join("\n\n") } });
    expect(results[0]).toContain("Ask again");
    expect(new Set(results.join().match(/Valve \d/g)).size).toBe(9);
  });

  test("reads on in a long section, and is shown nothing twice", async () => {
    const paragraphs = Array.from({ length: 9 }, (_, n) => `Mirroring part ${n}. ${`Word${n} `.repeat(120)}`);
    const open = ["open", { target: "long.md" }];
    const files = {
      "long.md": `# Long\n\n${paragraphs.join("\n\n").replaceAll("Mirroring", "Copying")}`,
      "a.md": "Mirroring.",
    };
    const { results } = await look([open, open, open, open], { files });
    expect(results[0]).toContain("(It goes on.)");
    const parts = results.flatMap((result) => passagesIn(result).map(({ text }) => Number(/part (\d)/.exec(text)[1])));
    expect(parts).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8]);
    expect(results[3]).toContain("You have been shown all of that.");
  });

  test("is told what is wrong with a call, and may not give up without looking", async () => {
    const { results } = await look([
      ["finish", { keep: [], finding: "", missing: ["The limits?"] }],
      ["open", { target: "../../etc/passwd" }],
      ["search", { words: "limits", within: "nowhere" }],
      ["finish", { keep: ["P99"], finding: "", missing: [] }],
    ]);
    expect(results).toEqual([
      expect.stringContaining("Look for what is missing first"),
      expect.stringContaining("There is no such document"),
      expect.stringContaining("guide/sync.html"),
      "You were shown no passage P99.",
    ]);
  });

  test("goes on after a crash with the same labels, and repeats no call", async () => {
    let keyWorks = false;
    const researcher = (request) => {
      if (request.turn === 0) return toolCall("find", { text: "copy_all" });
      return keyWorks ? findingOf(["P2"]) : { status: 401, error: "Incorrect API key provided" };
    };
    const model = { planner: () => planOf(["mirroring"]), researcher };
    const { start, resume, requestsOf } = await setUp({ files: MANUAL, model });
    const failed = await start({ depth: "quick" });
    keyWorks = true;
    expect((await resume(failed.id)).markdown).toContain("Counters are never copied");
    expect(requestsOf("researcher").map(({ turn }) => turn)).toEqual([0, 1, 1]);
  });
});

describe("a gap in the draft", () => {
  const planner = () => planOf(["rotors"]);
  const writer = () =>
    "Currents turn the rotors [P1]. What seals do near the blades was not found [not found]. Blades pitch [P1].";

  test("that the documents do answer is replaced by a checked statement", async () => {
    const check = ({ prompt }) => {
      const { label } = passagesIn(prompt).find(({ text }) => text.startsWith("Seals"));
      return { json: { gaps: [{ gap: 1, replacement: `Seals avoid moving blades [${label}].` }] } };
    };
    const { start } = await setUp({ files: FILES, model: { planner, writer, "gap-checker": check } });
    const run = await start({ depth: "quick" });
    expect(run.markdown).toContain("Currents turn the rotors [1]. Seals avoid moving blades [2]. Blades pitch [1].");
    expect(run.fields.claims[1].verdict).toBe("supported");
    expect(run.report.gaps).toEqual([]);
  });

  test("that is real stands, and is told once", async () => {
    const { markdown, report } = await (await setUp({ files: FILES, model: { planner, writer } })).start({
      depth: "quick",
    });
    expect(markdown.match(/What seals do near the blades was not found\./g)).toHaveLength(1);
    expect(markdown).not.toContain("unchecked)");
    expect(report.gaps).toHaveLength(1);
  });

  test("that nobody could look into is marked", async () => {
    const model = { planner, writer, "gap-checker": () => "I cannot call tools." };
    const { markdown } = await (await setUp({ files: FILES, model })).start({ depth: "quick" });
    expect(markdown).toContain("was not found *(unchecked)*.");
  });

  test("is known to the writer, who is told what the researchers missed", async () => {
    const researcher = (request) => afterLooking(request, findingOf(["P1"], { missing: ["How long do blades last?"] }));
    const { start, requestsOf } = await setUp({ files: FILES, model: { researcher } });
    await start({ depth: "quick" });
    expect(requestsOf("writer")[0].prompt).toContain("Not found: How long do blades last?");
  });
});

describe("what the writer recalls", () => {
  const planner = () => planOf(["rotors"]);
  const recalled = "Seals avoid moving blades [find: seals blades. moving]. Whales sing to them [find: whales song].";
  const writer = () => `Currents turn the rotors [P1]. ${recalled}`;
  /** Passes a claim whose first word is on a line that it cites. */
  const verifier = ({ prompt }) => {
    const checks = claimsIn(prompt).map(({ number, text, lines }) => {
      const proof = lines.filter((line) => line.text.toLowerCase().includes(text.split(" ")[0].toLowerCase()));
      return { claim: number, ok: proof.length > 0, lines: proof.map((line) => line.number) };
    });
    return { json: { checks } };
  };

  test("is cited once its source is found and checked, and is otherwise removed", async () => {
    const { start } = await setUp({ files: FILES, model: { planner, writer, verifier } });
    const { markdown, report } = await start({ depth: "quick" });
    expect(markdown).toContain("Currents turn the rotors [1]. Seals avoid moving blades [2].\n");
    expect(markdown).toContain("[2] [Wildlife](seals.md)");
    expect(report.removed.map(({ text }) => text)).toEqual(["Whales sing to them."]);
  });

  test("under a citation that lacks it stands as written, once the verifier's search has found it", async () => {
    const searching = (request) => {
      const { checks } = verifier(request).json;
      const failed = { search: "whale song; seals keep away", fix: "Rotors turn." };
      return { json: { checks: checks.map((check) => (check.ok ? check : { ...check, ...failed })) } };
    };
    const model = { planner, writer: () => "Seals avoid moving blades [P1].", verifier: searching };
    const { markdown } = await (await setUp({ files: FILES, model })).start({ depth: "quick" });
    expect(markdown).toContain("Seals avoid moving blades [1].");
    expect(markdown).toContain("[1] [Wildlife](seals.md)");
  });

  test("is checked again beside a neighbour's passage that bore out its other half", async () => {
    const searching = ({ prompt }) => {
      const [first, second] = claimsIn(prompt);
      const failed = { claim: 2, ok: false, lines: [first.lines[0].number], search: "seals keep away" };
      return { json: { checks: [lenientCheck(first), ...(second ? [failed] : [])] } };
    };
    const draft = "Currents turn the rotors [P1]. Las focas evitan las palas, que giran solas.";
    const model = { planner, writer: () => draft, verifier: searching };
    const { start, requestsOf } = await setUp({ files: FILES, model });
    await start({ depth: "quick" });
    expect(requestsOf("verifier")[1].prompt).toContain("Tidal turbines make power");
  });

  test("stands as general knowledge if the verifier knows it too, which no cited claim can", async () => {
    const knowing = (request) => ({
      json: { checks: verifier(request).json.checks.map((check) => ({ ...check, known: true })) },
    });
    const row = "| Whales sing [find: whales song] | They turn [P1] |";
    const draft = `${writer()} Eels glow [P1].\n\n| Whales | Rotors |\n|-|-|\n${row}`;
    const { start } = await setUp({ files: FILES, model: { planner, writer: () => draft, verifier: knowing } });
    const { markdown, report } = await start({ depth: "quick" });
    expect(markdown).toContain("blades [2]. Whales sing to them *(general knowledge, unchecked)*.\n");
    expect(markdown).toContain("| Whales sing *(general knowledge, unchecked)* | They turn [1] |");
    expect(report.removed.map(({ text }) => text)).toEqual(["Eels glow."]);
  });

  test("stays as advice, with no citation, if that is what a second look finds it to be", async () => {
    const check = (turn) => (turn === 1 ? { ok: false, search: "seals keep away" } : { ok: true });
    const verifier = ({ prompt }) => {
      const own = ({ number }) => ({ claim: number, lines: [], ...check(requestsOf("verifier").length) });
      const checks = claimsIn(prompt).map((claim) =>
        claim.text.startsWith("Watch") ? own(claim) : lenientCheck(claim),
      );
      return { json: { checks } };
    };
    const writer = () => "Currents turn the rotors [P1]. Watch for seals first.";
    const { start, requestsOf } = await setUp({ files: FILES, model: { planner, writer, verifier } });
    expect((await start({ depth: "quick" })).markdown).toContain("rotors [1]. Watch for seals first.\n");
    expect(requestsOf("verifier")).toHaveLength(2);
  });

  test("leaves the other cells of its row their proof", async () => {
    const checks = [{ claim: 1, ok: false, known: true, lines: [1] }];
    const table = "| Whales | Rotors |\n|-|-|\n| Whales sing [find: whales song] | They turn [P1] |";
    const model = { planner, writer: () => table, verifier: () => ({ json: { checks } }) };
    const { report } = await (await setUp({ files: FILES, model })).start({ depth: "quick" });
    const [row] = report.sections[0].blocks[0].sentences;
    expect(row).toMatchObject({
      fromMemory: true,
      evidence: [{ quote: expect.stringContaining("turn their rotors") }],
    });
  });

  test("is looked for in the folder that the writer names", async () => {
    const files = {
      ...FILES,
      "zoo/seals.md": "# Zoo\n\nOur seals keep away from visitors until they are fed at noon.",
    };
    const writer = () => "Currents turn the rotors [P1]. Seals keep away [find: zoo/: seals keep away].";
    const { report } = await (await setUp({ files, model: { planner, writer } })).start({ depth: "quick" });
    expect(report.sources.filter(({ number }) => number).map(({ path }) => path)).toEqual([
      "rotors.md",
      "zoo/seals.md",
    ]);
  });

  test("is cited in its own cell", async () => {
    const table = "| Seals | Rotors |\n|-|-|\n| Seals keep away [find: seals keep away] | They turn [P1] |";
    const { start } = await setUp({ files: FILES, model: { planner, writer: () => table } });
    expect((await start({ depth: "quick" })).markdown).toContain("| Seals keep away [2] | They turn [1] |");
  });

  test("does not stand on a word search alone when the verifier fails", async () => {
    const { start } = await setUp({ files: FILES, model: { planner, writer, verifier: () => "No idea." } });
    const { markdown, report } = await start({ depth: "quick" });
    expect(markdown).not.toMatch(/Seals|Whales/);
    expect(report.removed).toHaveLength(2);
  });
});
