import { openStore } from "../../src/engine/store/store.ts";

/** Stands in for the seconds that a dead worker's lease takes to run out. Gives the id of the store's one run. */
export async function expireLease(settings) {
  const store = await openStore(settings);
  const { id } = await store.db.updateTable("runs").set({ lease_until: 0 }).returning("id").executeTakeFirst();
  await store.close();
  return id;
}
