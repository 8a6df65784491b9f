// API keys. The store holds only a hash of each, so a key is shown once.
import { createHash, randomBytes } from "node:crypto";
import type { Selectable } from "kysely";
import { type Spending, spendingOf } from "../engine/store/spending.ts";
import type { Store } from "../engine/store/store.ts";
import type { ApiKeysTable } from "../engine/store/tables.ts";
import { NotFoundError, UsageError } from "../errors.ts";

/** `build` starts runs that execute code. `admin` reads the metrics and the queue dashboard. */
export type Permission = "build" | "admin";

export interface ApiKey {
  id: string;
  name: string;
  permissions: Permission[];
  requests_per_minute: number;
  monthly_cap_usd: number;
  created_at: string;
  revoked_at: string | null;
}

type NewKey = Pick<ApiKey, "name" | "permissions" | "requests_per_minute" | "monthly_cap_usd">;

// A key is 256 random bits, so a fast hash is enough.
const hashKey = (secret: string): string => createHash("sha256").update(secret).digest("hex");

export function openKeys({ db }: Store) {
  let everCreated = false;

  async function create(key: NewKey): Promise<ApiKey & { key: string; webhook_secret: string }> {
    if (!/^[^\p{Cc}]{1,100}$/u.test(key.name.trim())) throw new UsageError("A key's name is 1 to 100 characters.");
    const secret = `cdr_${randomBytes(32).toString("base64url")}`;
    const row = {
      id: randomBytes(6).toString("hex"),
      name: key.name.trim(),
      hash: hashKey(secret),
      permissions: JSON.stringify(key.permissions),
      requests_per_minute: key.requests_per_minute,
      monthly_cap: key.monthly_cap_usd,
      webhook_secret: `whsec_${randomBytes(32).toString("base64")}`,
      created_at: Date.now(),
      revoked_at: null,
    };
    await db.insertInto("api_keys").values(row).execute();
    return { ...toKey(row), key: secret, webhook_secret: row.webhook_secret };
  }

  async function list(): Promise<(ApiKey & Spending)[]> {
    const rows = await db.selectFrom("api_keys").selectAll().orderBy("created_at").execute();
    return Promise.all(rows.map(async (row) => ({ ...toKey(row), ...(await spendingOf(db, row.id)) })));
  }

  async function revoke(id: string): Promise<ApiKey> {
    const row = await db
      .updateTable("api_keys")
      .set((keys) => ({ revoked_at: keys.fn.coalesce("revoked_at", keys.val(Date.now())) }))
      .where("id", "=", id)
      .returningAll()
      .executeTakeFirst();
    if (!row) throw new NotFoundError(`There is no key with the id ${JSON.stringify(id.slice(0, 12))}.`);
    return toKey(row);
  }

  /** Asks the store every time, so a revocation reaches every server at once. */
  async function find(secret: string): Promise<ApiKey | undefined> {
    const row = await db.selectFrom("api_keys").selectAll().where("hash", "=", hashKey(secret)).executeTakeFirst();
    return row?.revoked_at === null ? toKey(row) : undefined;
  }

  /** Revoked keys count too, or revoking the last key would leave the server open to all. */
  async function inUse(): Promise<boolean> {
    everCreated ||= (await db.selectFrom("api_keys").select("id").limit(1).execute()).length > 0;
    return everCreated;
  }

  return { create, list, revoke, find, inUse };
}

export async function isRevoked({ db }: Store, id: string): Promise<boolean> {
  const key = await db.selectFrom("api_keys").select("revoked_at").where("id", "=", id).executeTakeFirst();
  return key?.revoked_at !== null;
}

function toKey(row: Selectable<ApiKeysTable>): ApiKey {
  return {
    id: row.id,
    name: row.name,
    permissions: JSON.parse(row.permissions),
    requests_per_minute: row.requests_per_minute,
    monthly_cap_usd: row.monthly_cap,
    created_at: new Date(row.created_at).toISOString(),
    revoked_at: row.revoked_at === null ? null : new Date(row.revoked_at).toISOString(),
  };
}
