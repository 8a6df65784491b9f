import { runCli, startCli } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { startModelServer } from "../support/model-server.ts";
import { researchScript } from "../support/research-model.ts";

export const TOPIC = "How do tidal turbines make power?";

const FILES = {
  "rotors.md": "# Rotors\n\nTidal turbines make power when currents turn their rotors. Blades pitch to suit the flow.",
  "seals.md": "# Wildlife\n\nSeals keep away from tidal turbines while the blades are moving. Fish pass through.",
};

/** A data folder, documents and a scripted model. The writer hangs while `gate.held` is set. */
export async function setUp(script = undefined) {
  const gate = { held: false, reached: 0 };
  const writer = () => (gate.held && ++gate.reached ? { hang: true } : undefined);
  const model = await startModelServer(script ?? researchScript({ writer }));
  const docs = tempFolder(FILES);
  const env = { CONDUCTOR_HOME: tempFolder(), CONDUCTOR_WRITERS: "team", ...model.env };
  return {
    gate,
    model,
    docs,
    env,
    research: ["research", TOPIC, "--docs", docs],
    cli: (...args) => runCli(args, env),
    start: (...args) => startCli(args, env),
  };
}
