export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** Keeps the first item with each key. */
export function uniqueBy<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  const firsts = new Map<string, Item>();
  for (const item of items) {
    const key = keyOf(item);
    if (!firsts.has(key)) firsts.set(key, item);
  }
  return [...firsts.values()];
}

/** The first of each list, then the second of each, and so on: cutting the end takes from all alike. */
export function interleave<Item>(lists: Item[][]): Item[] {
  const longest = Math.max(0, ...lists.map(({ length }) => length));
  return Array.from({ length: longest }, (_, rank) => lists.flatMap((list) => list.slice(rank, rank + 1))).flat();
}

/** Cuts a list into runs, each as long as `fits` allows. An item that is too large by itself stands alone. */
export function inBatches<Item>(items: Item[], fits: (batch: Item[]) => boolean): Item[][] {
  const batches: Item[][] = [];
  for (const item of items) {
    const open = batches.at(-1);
    if (open && fits([...open, item])) open.push(item);
    else batches.push([item]);
  }
  return batches;
}

export function addToGroup<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** Like `Promise.all`, but a failure waits for the others, so that no work outlives its caller. */
export async function allSettled<Work extends readonly unknown[]>(work: Work) {
  await Promise.allSettled(work);
  return Promise.all(work);
}
