import { expect, test } from "vitest";
import { runCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { startModelServer } from "../support/model-server.ts";
import { planOf, researchScript } from "../support/research-model.ts";

test("a source that answers several questions is announced once", async () => {
  const model = await startModelServer(researchScript({ planner: () => planOf(["Tidal rotors?", "Tidal costs?"]) }));
  const docs = tempFolder({ "a.md": "# Tides\n\nTidal rotors turn in the current, and their costs are falling." });
  const { stderr } = await runCli(["research", "Tides", "--docs", docs], {
    ...model.env,
    CONDUCTOR_HOME: tempFolder(),
  });
  expect(stderr.match(/kept for/g)).toHaveLength(2);
  expect(stderr.match(/^Source: /gm)).toHaveLength(1);
});
