import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import Database from "libsql";
import { expect, test } from "vitest";
import { packagePath } from "../../src/package.ts";
import { openNode, testRun } from "../cluster/modes.ts";
import { runCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { describeWith } from "../support/programs.ts";

/** Another process does the reading, since closing a file would drop this one's locks on it. */
const filesHolding = (folder, text) =>
  execFileSync("sh", ["-c", 'grep -rlaF "$0" . || true', text], { cwd: folder, encoding: "utf8" });

async function writeNotes(run, { word, count }) {
  for (let number = 0; number < count; number++) {
    await run.step(`note-${number}`, () => `${word} `.repeat(1 + ((number * 7919) % 13) ** 3));
  }
  return null;
}

async function finishedRuns(service, words, count = 40) {
  const runs = await Promise.all(words.map((word) => service.start({ ...testRun({ word, count }), title: word })));
  await Promise.all(runs.map(({ id }) => service.work(id)));
  return runs.map(({ id }) => id);
}

test.each([
  ["a new store", () => ({})],
  ["a released store", () => ({ "conductor.db": gunzipSync(readFileSync("test/fixtures/stores/3.db.gz")) })],
])("delete and prune leave no text in %s that is in use, and give the space back", async (_, files) => {
  const CONDUCTOR_HOME = tempFolder(files());
  const service = await openNode({ CONDUCTOR_HOME }, writeNotes);
  const words = Array.from({ length: 8 }, (_, number) => `hush${number}word`);
  const ids = await finishedRuns(service, words);
  const size = () =>
    ["", "-wal"].reduce((sum, end) => sum + statSync(join(CONDUCTOR_HOME, `conductor.db${end}`)).size, 0);
  const before = size();

  await service.delete(ids[0]);
  await runCli(["delete", ids[1]], { CONDUCTOR_HOME });
  expect(words.filter((word) => filesHolding(CONDUCTOR_HOME, word))).toEqual(words.slice(2));
  await service.prune(Date.now() + 1);
  expect(filesHolding(CONDUCTOR_HOME, "hush")).toBe("");
  expect(size()).toBeLessThan(before / 5);
});

test("a copy of conductor.db alone has the runs, after a command and beside a server", async () => {
  const CONDUCTOR_HOME = tempFolder();
  function statusesInCopy() {
    const copy = join(tempFolder(), "copy.db");
    execFileSync("cp", [join(CONDUCTOR_HOME, "conductor.db"), copy]);
    return new Database(copy).prepare("select status from runs").pluck().all();
  }
  await runCli(["research", "When is high tide?", "--docs", tempFolder({ "a.md": "High tide is at noon." })], {
    CONDUCTOR_HOME,
  });
  expect(statusesInCopy()).toEqual(["complete"]);
  await finishedRuns(await openNode({ CONDUCTOR_HOME }, writeNotes), ["one", "two"], 1);
  await expect.poll(statusesInCopy).toEqual(["complete", "complete", "complete"]);
});

describeWith(["bwrap"], "on a disk that is full", () => {
  test("the server is not ready, and deleting a run makes room", () => {
    const disk = tempFolder();
    const script = packagePath("test/engine/full-disk.js");
    const mount = ["--dev-bind", "/", "/", "--unshare-pid", "--die-with-parent", "--size", "30000000", "--tmpfs", disk];
    const printed = execFileSync("bwrap", [...mount, process.execPath, script, disk], { encoding: "utf8" });
    expect(JSON.parse(printed)).toEqual({
      readyWhenFull: 503,
      startWhenFull: 507,
      deleteByServer: 204,
      readyAfterwards: 200,
      pruneByCommand: "Deleted 2 runs.\n",
      freedMostOfIt: true,
      textRemains: false,
    });
  });
});
