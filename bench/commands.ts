// Commands, routes, MCP tools and exports, on a usual input and on one ten times as large. The model answers at once.
import { timeApi, timeTools } from "./commands/services.ts";
import { type Figures, timeCommands } from "./commands/terminal.ts";
import { conductorSettings } from "./peers/systems.ts";
import { note, scratchFolder } from "./shared.ts";
import { openWorld } from "./world/world.ts";

const world = await openWorld();
const [usual, tenfold] = [await measure(1), await measure(10)];
world.close();

const rows = Object.keys(usual).map((name) => {
  const [small, large] = [usual[name], tenfold[name]];
  const figures = { ms: rounded(small.ms), "ms at 10×": rounded(large.ms), growth: rounded(large.ms / small.ms) };
  return [name, { ...figures, ...(large.megabytes && { "MB at 10×": Math.round(large.megabytes) }) }];
});
console.table(Object.fromEntries(rows));

async function measure(scale: number): Promise<Figures> {
  note(`Measuring at ${scale}×…`);
  const topic = world.set({ seed: 1, instant: true });
  const settings = conductorSettings(world, scratchFolder());
  const { figures, id } = await timeCommands(scale, topic, settings);
  return { ...figures, ...(await timeApi(scale, id, settings)), ...(await timeTools(id, settings)) };
}

function rounded(value: number): number {
  return Number(value.toPrecision(value < 10 ? 2 : 3));
}
