import { addedCredentials } from "../../../credentials/diff.ts";
import { inventoryAt } from "../../../workspace/advisories/inventory.ts";
import { lookUp } from "../../../workspace/advisories/osv.ts";
import { openScanners } from "../../../workspace/scanners/scanners.ts";
import type { AppUnderTest } from "../../checks/app-under-test.ts";
import type { CheckPlan } from "../../checks/orchestrator.ts";
import type { TeamContext } from "../types.ts";
import { reconnoitre } from "./recon.ts";

export const CHECK_NAMES = ["pentest", "configuration", "dependencies"] as const;
export type SecurityCheckName = (typeof CHECK_NAMES)[number];

/** What the three checks of one turn share. Each fact is found on first use, once for a commit. */
export type SecurityJob = ReturnType<typeof openSecurityJob>;

export function openSecurityJob(context: TeamContext, app: AppUnderTest, plan: CheckPlan<SecurityCheckName>) {
  const { workspace, settings, subject, signal } = app;
  const diff = once(async () => (subject.target ? "" : workspace.diff(subject.base, subject.commit)));
  const inventory = once((commit: string) => inventoryAt(workspace, commit));
  return {
    context,
    app,
    plan,
    diff,
    inventory,
    credentials: once(async () => addedCredentials(await diff())),
    affected: once(async (commit: string) => lookUp((await inventory(commit)).dependencies, settings, signal)),
    recon: (commit: string) =>
      context.run.step(`recon/${commit}`, (run) =>
        app.withSession((session) => reconnoitre(run, session, subject), { commit }),
      ),
    scanners: once(() => openScanners(settings, signal)),
  };
}

function once<Key extends [] | [string], T>(find: (...key: Key) => Promise<T>): (...key: Key) => Promise<T> {
  const found = new Map<string, Promise<T>>();
  return (...key) => {
    const value = found.get(String(key)) ?? find(...key);
    found.set(String(key), value);
    return value;
  };
}
