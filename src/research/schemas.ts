import { z } from "zod";

// These limits are only sent, never enforced: code trims a reply that passes them. A local server holds its model to
// them, which stops a small model that would otherwise extend one list or string until its output limit.

export function listOf<Item extends z.ZodType>(item: Item, maxItems: number): z.ZodArray<Item> {
  return z.array(item).meta({ maxItems });
}

export function phrase(maxLength = 300): z.ZodString {
  return z.string().meta({ maxLength });
}

/** Passages by label, such as `P2`, or by its number alone, which is quicker to write. */
export function passageLabels(maxItems: number): z.ZodType<(number | string)[]> {
  return listOf(z.union([z.number(), phrase(5)]), maxItems);
}
