import type { Command } from "commander";
import type { Spending } from "../../engine/store/spending.ts";
import { commandHint } from "../../package.ts";
import type { ApiKey } from "../../service/keys.ts";
import { dollars, wholeNumber } from "../options.ts";
import { note, print, printJson } from "../output.ts";
import { withService } from "../session.ts";

interface KeyFlags {
  build?: boolean;
  admin?: boolean;
  rateLimit: number;
  monthlyCap: number;
  json?: boolean;
}

export function addKeysCommand(program: Command): void {
  const keys = program.command("keys").description("create, list and revoke API keys, also while the server runs");

  keys
    .command("create")
    .description("make a key and show it once. From the first key on, the server needs one for every request")
    .argument("<name>", "whose it is")
    .option("--build", "may start builds and reviews, which run code, in the server's --repo folders")
    .option("--admin", "may read the metrics and the queue dashboard")
    .option("--rate-limit <count>", "requests a minute", wholeNumber(1, 1e9), 600)
    .option("--monthly-cap <dollars>", "spending in a calendar month", dollars, 100)
    .option("--json", "print the key as JSON")
    .action((name: string, flags: KeyFlags) =>
      withService(async (service) => {
        const created = await service.keys.create({
          name,
          permissions: (["build", "admin"] as const).filter((permission) => flags[permission]),
          requests_per_minute: flags.rateLimit,
          monthly_cap_usd: flags.monthlyCap,
        });
        if (flags.json) return printJson(created);
        print(created.key);
        note(`That is key ${created.id}. Its webhooks are signed with ${created.webhook_secret}`);
        note("Save both now: they are not shown again.");
      }),
    );

  keys
    .command("list")
    .description("list keys, with their spending this month")
    .option("--json", "print them as JSON")
    .action((flags: KeyFlags) =>
      withService(async (service) => {
        const all = await service.keys.list();
        if (flags.json) printJson(all);
        else if (all.length > 0) print(all.map(summaryLine).join("\n"));
        else note(`No keys. Make one with: ${commandHint("keys create NAME")}`);
      }),
    );

  keys
    .command("revoke")
    .description("refuse a key from now on. Its runs go on, and are kept")
    .argument("<id>")
    .option("--json", "print the key as JSON")
    .action((id: string, flags: KeyFlags) =>
      withService(async (service) => {
        const key = await service.keys.revoke(id);
        if (flags.json) printJson(key);
        note(`Revoked ${key.id} (${key.name}).`);
      }),
    );
}

function summaryLine(key: ApiKey & Spending): string {
  const state = key.revoked_at ? "revoked" : ["research", ...key.permissions].join(",");
  const spending = `$${key.spent.toFixed(2)} of $${key.monthly_cap_usd}`;
  const rate = `${key.requests_per_minute}/min`;
  return [key.id, state.padEnd(20), spending.padEnd(16), rate.padEnd(9), key.name].join("  ");
}
