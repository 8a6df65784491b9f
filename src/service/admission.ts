// Whether a caller may put more work in the queue.
import type { Kysely } from "kysely";
import { countRuns } from "../engine/store/listing.ts";
import { spendingOf } from "../engine/store/spending.ts";
import type { Tables } from "../engine/store/tables.ts";
import { BusyError, ForbiddenError, OverCapError } from "../errors.ts";
import { chooseModel, isHost } from "../models/choice.ts";
import type { ServiceContext } from "./context.ts";
import type { ApiKey, Permission } from "./keys.ts";
import { modelOf } from "./view.ts";

const RETRY_AFTER_SECONDS = 10;
/** Sums of prices differ in their last bits. */
const ROUNDING = 1e-9;

export function requirePermission(key: ApiKey | undefined, permission: Permission | undefined): void {
  if (key && permission && !key.permissions.includes(permission)) {
    throw new ForbiddenError(`This key lacks the ${permission} permission.`);
  }
}

export async function requireRoomInQueue({ store, caller: { maxQueue } }: ServiceContext): Promise<void> {
  if (maxQueue !== undefined && (await countRuns(store, ["pending"], maxQueue)) >= maxQueue) {
    throw new BusyError(`The queue is full, with ${maxQueue} runs. Try again shortly.`, RETRY_AFTER_SECONDS);
  }
}

/** A model with no known price could spend outside the cap, so only the operator may choose one. */
export async function requirePricedModel({ caller, settings }: ServiceContext, input: unknown): Promise<void> {
  const choice = modelOf({ input });
  if (!caller.key || !choice || choice.model === chooseModel(settings())?.model) return;
  const { findPrice } = await import("../models/prices.ts");
  if (isHost(choice) || !findPrice(choice.model, choice.baseUrl)) {
    throw new ForbiddenError(`${choice.model} has no known price, so a key with a spending cap cannot choose it.`);
  }
}

/**
 * Throws unless the key can afford every unfinished run reaching its cost cap. It runs in the transaction that has
 * just queued one, and locks the key, so parallel requests cannot each take the same room.
 */
export async function holdWithinCap(transaction: Kysely<Tables>, key: ApiKey | undefined, cost: number): Promise<void> {
  if (!key) return;
  await transaction.updateTable("api_keys").set({ name: key.name }).where("id", "=", key.id).execute();
  const { spent, held } = await spendingOf(transaction, key.id);
  const left = key.monthly_cap_usd - spent;
  if (held <= left + ROUNDING) return;
  const [leftText, costText] = [left, cost].map((amount) => `$${Math.max(0, Number(amount.toFixed(4)))}`);
  const facts = `This run may cost ${costText}, and the key has ${leftText} left this month`;
  if (cost > left + ROUNDING) throw new OverCapError(`${facts}. Ask for a smaller budget.cost_usd.`);
  throw new BusyError(`${facts}, which its unfinished runs may need. Try again when one ends.`, RETRY_AFTER_SECONDS);
}
