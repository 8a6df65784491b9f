import { describe, expect, test, vi } from "vitest";
import { sentencesOf } from "../../src/report/citations.ts";
import { claimsIn, lenientCheck } from "../support/research-model.ts";
import { setUp } from "./setup.ts";

const count = (length) => [...Array(length).keys()];
const about = (name) =>
  count(14).map((n) => `Tidal turbines make power at the ${name} site on day ${n} of the ${name} trial.`);
const SITES = ["north", "south", "east", "west", "outer", "inner", "upper", "lower"];
const files = Object.fromEntries(SITES.map((name) => [`${name}.md`, `# ${name}\n\n${about(name).join(" ")}`]));

const section = (name) =>
  `## ${name}\n\n${[..."abcdefghijkl"].map((letter) => `The ${name} turbines of class ${letter} make power from the tide [P1].`).join(" ")}\n\n`;
const OPENING = "# Tides\n\nTurbines make power [P1].\n\n";
const headingsOf = ({ report }) => report.sections.map(({ heading }) => heading);
const until = (check) => () => vi.waitFor(check, { timeout: 20_000 });

describe("a report that is still being written", () => {
  test("has its finished sections checked and shown, each once", async () => {
    const shown = until(() => expect(requestsOf("verifier")).toHaveLength(2));
    const writer = () => ({ pieces: [OPENING, section("First"), "## Last\n", shown, "\nThe tide turns [P1].\n"] });
    const { start, requestsOf } = await setUp({ files, model: { writer } });
    const run = await start({ arrangement: { synthesizer: false } });

    expect(headingsOf(run)).toEqual([undefined, "First", "Last"]);
    expect(requestsOf("verifier").map(({ prompt }) => claimsIn(prompt).length)).toEqual([1, 12, 1]);
    const positions = run.events.filter(({ type }) => type === "section").map(({ data }) => data.position);
    expect(positions.toSorted()).toEqual([0, 1, 2]);
  });

  test("may repeat in a later section a figure that an earlier one worked out", async () => {
    const draft =
      "# Tides\n\nThe trial ran for 156 hours [P1][= 13 * 12].\n\n## Power\n\nTidal turbines make power for 156 hours of the trial [P1].";
    const { start, requestsOf } = await setUp({ files, model: { writer: () => draft } });
    const { report } = await start({ arrangement: { synthesizer: false } });
    expect(sentencesOf(report.sections).map(({ verdict }) => verdict)).toEqual(["supported", "supported"]);
    expect(requestsOf("verifier").filter(({ prompt }) => prompt.includes("worked out earlier"))).toHaveLength(1);
  });

  test("shows each place where wrong code was removed", async () => {
    const step = (command) => `Run:\n\n\`\`\`sh [reasoned]\n${command}\n\`\`\`\n\nThat frees the rotor.\n\n`;
    const writer = () => OPENING + step("spin --back") + step("spin --sideways");
    function verifier({ prompt }) {
      const wrong = ({ number }) => ({ claim: number, lines: [], ok: false, why: "Rotors spin forwards." });
      return { json: { checks: claimsIn(prompt).map((claim) => (claim.text ? lenientCheck(claim) : wrong(claim))) } };
    }
    const { start } = await setUp({ files, model: { writer, verifier } });
    const { markdown } = await start({ arrangement: { synthesizer: false } });
    expect(markdown.match(/Rotors spin forwards \*\(code that failed its check was removed here\)\*\./g)).toHaveLength(
      2,
    );
    expect(markdown).not.toContain("spin --");
  });

  test("takes no line of code for a heading", async () => {
    const writer = () => ({ pieces: [OPENING, "Run this [P1]:\n\n```sh\n", "## a comment\n", "make power\n```\n"] });
    const { start, requestsOf } = await setUp({ files, model: { writer } });
    await start({ arrangement: { synthesizer: false } });
    expect(requestsOf("verifier")).toHaveLength(1);
  });
});
