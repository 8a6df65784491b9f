// Every command, route and MCP tool, on a usual input and on one ten times as large. The model answers at once.
// Arguments: words. Only the rows whose name holds one of them are timed.
import { messageOf } from "../src/errors.ts";
import { plural } from "../src/text.ts";
import { ROUTES } from "./commands/routes.ts";
import { type Figure, openScene, type Row, type Scene } from "./commands/scene.ts";
import { COMMANDS, SIZELESS_COMMANDS } from "./commands/terminal.ts";
import { TOOLS } from "./commands/tools.ts";
import { median, note } from "./shared.ts";
import { openWorld } from "./world/world.ts";

/** A row is repeated until it reaches either. */
const ENOUGH = { repeats: 9, ms: 800 };

const words = process.argv.slice(2);
const rows = Object.entries({ ...COMMANDS, ...SIZELESS_COMMANDS, ...ROUTES, ...TOOLS }).filter(
  ([name]) => words.length === 0 || words.some((word) => name.includes(word)),
);
if (rows.length === 0) throw new Error(`No row's name holds ${words.join(" or ")}.`);

const world = await openWorld();
const [usual, tenfold] = [await openScene(world, 1), await openScene(world, 10)];
const table: Record<string, object> = {};
for (const [name, row] of rows) {
  note(name);
  try {
    // A server loads its code for the first request, which `serve` and `mcp` pay only once.
    if (name in ROUTES || name in TOOLS) for (const scene of [usual, tenfold]) await row(scene);
    // One size straight after the other, so that other work on the machine slows both alike.
    const small = await measure(row, usual);
    table[name] = columnsOf(small, name in SIZELESS_COMMANDS ? undefined : await measure(row, tenfold));
  } catch (error) {
    note(`It failed: ${messageOf(error).slice(0, 1000)}`);
    table[name] = { ms: "failed" };
    process.exitCode = 1;
  }
}
await Promise.all([usual.close(), tenfold.close()]);
world.close();

console.table(table);
note(`${plural(rows.length, "row")} in ${Math.round(process.uptime())} s.`);

async function measure(row: Row, scene: Scene): Promise<Figure> {
  const times: number[] = [];
  for (let spent = 0; ; ) {
    const { ms, megabytes } = await row(scene);
    times.push(ms);
    spent += ms;
    if (times.length === ENOUGH.repeats || spent >= ENOUGH.ms) return { ms: median(times), megabytes };
  }
}

function columnsOf(small: Figure, large: Figure | undefined) {
  const rounded = (value: number) => Number(value.toPrecision(value < 10 ? 2 : 3));
  return {
    ms: rounded(small.ms),
    ...(large && { "ms at 10×": rounded(large.ms), growth: rounded(large.ms / small.ms) }),
    ...(large?.megabytes && { "MB at 10×": Math.round(large.megabytes) }),
  };
}
