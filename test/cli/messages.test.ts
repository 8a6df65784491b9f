import { PassThrough } from "node:stream";
import { setImmediate as turn } from "node:timers/promises";
import { expect, test } from "vitest";
import { openMessageLine } from "../../src/cli/messages.ts";

test("a half-typed message outlasts progress lines, and holds a question back until it is sent", async () => {
  const [keys, screen, sent] = [new PassThrough(), new PassThrough(), []];
  const line = openMessageLine((text) => sent.push(text), keys, screen);
  await line.finishTyping();

  keys.write("drop the");
  await turn();
  line.above(() => screen.write("design is done\n"));
  expect(String(screen.read(screen.readableLength))).toMatch(/design is done\n.*drop the/);

  const finished = line.finishTyping().then(() => "finished");
  expect(await Promise.race([finished, turn("waiting")])).toBe("waiting");
  keys.write(" export\r");
  await finished;
  line.close();
  expect(sent).toEqual(["drop the export"]);
});
