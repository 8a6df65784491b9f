// Runs on a cluster while workers are killed and frozen, Postgres and Redis are crashed and
// silenced, and the model fails.
import { runUnderFaults } from "./cluster/faults.ts";

const [runs = 1000, seed = 1, pauseSeconds = 3] = process.argv.slice(2).map(Number);
const result = await runUnderFaults({ runs, seed, workers: 3, pauseMs: pauseSeconds * 1000, patienceMs: 120_000 });
console.log(JSON.stringify(result, null, 2));
process.exit(Object.values(result.violations).some(Boolean) ? 1 : 0);
