import { readdirSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { Interruption } from "../../src/engine/interruptions.ts";
import { UsageError } from "../../src/errors.ts";
import { openLibrary } from "../../src/sources/local/library.ts";
import { runCli } from "../support/cli.ts";
import { makePdf } from "../support/documents.ts";
import { tempFolder } from "../support/folders.ts";
import { ILLEGIBLE, scannedPage } from "../support/scans.ts";
import { startWebServer } from "../support/web-server.ts";

async function open(paths, home = tempFolder(), uploads = []) {
  const library = await openLibrary({ paths, uploads }, { CONDUCTOR_HOME: home });
  onTestFinished(library.close);
  return {
    ...library,
    names: (query) => library.search(query, 20, { widen: true }).map((hit) => basename(hit.source.url)),
  };
}
const indexFile = (home) => join(home, "index", readdirSync(join(home, "index"))[0], "index.db");

describe("the library", () => {
  it("notices new, changed and deleted files, even an edit that keeps size and time", async () => {
    const [folder, home] = [tempFolder({ "a.md": "walrus", "b.md": "narwhal" }), tempFolder()];
    utimesSync(join(folder, "a.md"), 1000, 1000);
    expect((await open([folder], home)).names("walrus narwhal")).toHaveLength(2);
    rmSync(join(folder, "b.md"));
    writeFileSync(join(folder, "c.md"), "puffin colony");
    writeFileSync(join(folder, "a.md"), "puffin");
    utimesSync(join(folder, "a.md"), 1000, 1000);
    const library = await open([folder], home);
    expect(library.names("walrus narwhal")).toEqual([]);
    expect(library.names("puffin").sort()).toEqual(["a.md", "c.md"]);
  });

  it("interrupts a search that comes after it is closed, so that no step saves an empty result", async () => {
    const library = await open([tempFolder({ "a.md": "walrus" })]);
    library.close();
    expect(() => library.names("walrus")).toThrow(Interruption);
  });

  it("writes nothing when nothing has changed, and rebuilds a damaged index", async () => {
    const [folder, home] = [tempFolder({ "a.md": "walrus" }), tempFolder()];
    const search = async () => (await runCli(["search", "walrus", "--docs", folder], { CONDUCTOR_HOME: home })).json();
    await search();
    const written = statSync(indexFile(home)).mtimeMs;
    await search();
    expect(statSync(indexFile(home)).mtimeMs).toBe(written);
    writeFileSync(indexFile(home), "rubbish".repeat(1000));
    expect(await search()).toHaveLength(1);
  });

  it("returns nothing from outside its paths, whatever was indexed before or is linked to", async () => {
    const [folder, home] = [tempFolder({ "in/a.md": "walrus one", "inner/b.md": "walrus two" }), tempFolder()];
    symlinkSync(join(folder, "inner"), join(folder, "in/link"));
    symlinkSync(join(folder, "inner/b.md"), join(folder, "in/link.md"));
    await open([folder], home);
    expect((await open([join(folder, "in")], home)).names("walrus")).toEqual(["a.md"]);
  });

  it("leaves out hidden and git-ignored files, by parent and nested rules", async () => {
    const names = ["kept.md", ".hidden.md", ".cache/a.md", "secret.md", "build/a.md", "sub/draft.md", "sub/secret.md"];
    const folder = tempFolder({
      ...Object.fromEntries(names.map((name) => [`docs/${name}`, `walrus ${name}`])),
      ".git/HEAD": "",
      ".gitignore": "\ufeffsecret.md\r\n/docs/build/\r\n",
      "docs/sub/.gitignore": "draft.md\n!secret.md\n",
    });
    const texts = (await open([join(folder, "docs")])).search("walrus", 9).map((hit) => hit.passages[0].text);
    expect(texts.sort()).toEqual(["walrus kept.md", "walrus sub/secret.md"]);
  });

  it("reads an ignored folder that is named outright, under the remaining rules", async () => {
    const folder = tempFolder({
      ".gitignore": "data/\nsecret.md",
      "data/a.md": "walrus",
      "data/secret.md": "walrus tusk",
      ".git/HEAD": "",
    });
    expect((await open([join(folder, "data")])).names("walrus")).toEqual(["a.md"]);
  });

  it("sums up what it found, read and could not read, from the saved index too", async () => {
    const pdf = makePdf([[["A walrus hauls out on the ice."]], await scannedPage(ILLEGIBLE)]);
    const [folder, home] = [tempFolder({ "a.pdf": pdf, "b.pdf": "junk", "c.pages": "PK", "d.mp3": "" }), tempFolder()];
    for (const library of [await open([folder], home), await open([folder], home)]) {
      expect(library.summary).toEqual({
        found: 3,
        read: 1,
        skipped: 1,
        scanned: [{ url: `file://${folder}/a.pdf`, pages: [2] }],
        unreadable: [
          { url: `file://${folder}/b.pdf`, reason: expect.stringContaining("broken") },
          { url: `file://${folder}/c.pages`, reason: expect.stringContaining("unsupported") },
        ],
      });
      expect(library.search("walrus", 1)[0].passages[0].page).toBe(1);
    }
  });

  it.runIf(process.platform === "linux")("names a file whose name is in an old encoding", async () => {
    const folder = tempFolder({ "a.md": "walrus" });
    writeFileSync(Buffer.from(join(folder, "café.md"), "latin1"), "walrus");
    const { summary } = await open([folder]);
    expect(summary.unreadable).toMatchObject([{ reason: expect.stringContaining("its name is not valid UTF-8") }]);
  });

  it("searches uploads beside folders, and keeps them out of the saved index", async () => {
    const [folder, home] = [tempFolder({ "a.md": "walrus one" }), tempFolder()];
    const uploads = ["海象生活在北极 walrus", "walrus three"].map((text) => ({
      name: "u.txt",
      bytes: Buffer.from(text),
    }));
    const library = await open([folder], home, uploads);
    expect(library.names("walrus")).toHaveLength(3);
    expect(library.names("北极")).toEqual(["upload:u.txt"]);
    expect((await open([folder], home)).names("walrus")).toEqual(["a.md"]);
  });

  it("gives one hit for a long document, and one for a text saved twice", async () => {
    const book = Array.from({ length: 900 }, (_, n) => `Walrus ${n} was seen on the ice by the survey.`).join("\n\n");
    const folder = tempFolder({ "book.md": book, "a.md": "A walrus eats clams.", "copy.txt": "A walrus eats clams." });
    expect((await open([folder])).names("walrus")).toHaveLength(2);
  });

  it("follows a name in the best hit to the document of that title", async () => {
    const folder = tempFolder({
      "1.md": "# Salt Harvest\n\nSalt Harvest is a novel by Ines Varga.",
      "2.md": "# Ines Varga\n\nShe grew up in Porto.",
      "3.md": "# Tomas Berg\n\nHe grew up in Oslo.",
    });
    expect((await open([folder])).names("Where is the writer of the novel Salt Harvest from?")).toEqual([
      "1.md",
      "2.md",
    ]);
  });

  it("takes search syntax in a query as words", async () => {
    expect((await open([tempFolder({ "a.md": "walrus" })])).names('"walrus* NEAR( title: ℀ -')).toEqual(["a.md"]);
  });

  it("refuses a missing folder as bad usage", async () => {
    await expect(open([join(tempFolder(), "gone")])).rejects.toThrow(UsageError);
  });

  it("is built by two runs in one process at once", async () => {
    const book = Array.from({ length: 30_000 }, (_, n) => `Walrus tag${n} was seen on the ice.`).join("\n\n");
    const [folder, home] = [tempFolder({ "book.md": book }), tempFolder()];
    const libraries = await Promise.all([open([folder], home), open([folder], home)]);
    for (const library of libraries) expect(library.names("tag29999")).toEqual(["book.md"]);
  });

  it("is built by several processes at once", async () => {
    const folder = tempFolder(
      Object.fromEntries(Array.from({ length: 1200 }, (_, n) => [`${n}.md`, `walrus tag${n}`])),
    );
    const env = { CONDUCTOR_HOME: tempFolder() };
    const runs = await Promise.all([1, 2, 3].map(() => runCli(["search", "tag1199", "--docs", folder], env)));
    for (const run of runs) {
      expect(run.stderr).toContain("1200 of 1200");
      expect(run.json()).toMatchObject([{ source: `file://${folder}/1199.md`, text: "walrus tag1199" }]);
    }
  });
});

describe("the commands", () => {
  const page = {
    title: "Walrus facts",
    text: "A walrus uses its tusks to climb onto the ice, and its whiskers to find clams.",
  };

  it("read prints a line for each file or page in order, and fails if one cannot be read", async () => {
    const web = await startWebServer({ "/walrus": page });
    const cwd = tempFolder({ "a.pdf": makePdf([[["Tusks"]]]) });
    const run = await runCli(
      ["read", "a.pdf", "gone.md", `${web.url}/walrus`],
      { CONDUCTOR_HOME: tempFolder(), ...web.settings },
      { cwd },
    );
    expect(run.code).toBe(1);
    expect(
      run.stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ).toMatchObject([
      { source: "a.pdf", title: "a.pdf", text: "Tusks" },
      { source: "gone.md", error: "no such file" },
      { title: page.title, text: expect.stringContaining(page.text) },
    ]);
  });

  it("read --text prints only the text", async () => {
    const cwd = tempFolder({ "a.md": "**Tusks**" });
    expect((await runCli(["read", "--text", "a.md"], { CONDUCTOR_HOME: cwd }, { cwd })).stdout).toBe("Tusks\n");
  });

  it("search asks the web beside --docs only with --search", async () => {
    const web = await startWebServer({ "/walrus": page });
    const env = { CONDUCTOR_HOME: tempFolder(), ...web.settings };
    const args = ["search", "walrus", "--docs", tempFolder({ "a.md": "walrus" })];
    expect((await runCli(args, env)).json()).toHaveLength(1);
    expect(web.queries).toEqual([]);
    const both = (await runCli([...args, "--search", "searxng"], env)).json();
    expect(both.map(({ title }) => title)).toEqual(["a.md", page.title]);
  });

  it("search refuses an empty query and a bad limit", async () => {
    const folder = tempFolder();
    for (const args of [[" "], ["walrus", "--limit", "0"]]) {
      expect((await runCli(["search", ...args, "--docs", folder], { CONDUCTOR_HOME: folder })).code).toBe(2);
    }
  });
});
