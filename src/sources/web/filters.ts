import { z } from "zod";
import type { DateRange } from "./types.ts";

/** Takes a domain as people write it (`.gov`, `*.Example.com`, `https://www.example.com/`) and gives its host name. */
const domain = z
  .string()
  .max(300)
  .transform((text, context) => {
    const url = URL.parse(`http://${text.trim().replace(/^(https?:\/\/)?(\*?\.|www\.)?/i, "")}`);
    if (url?.pathname === "/" && /^[\w.-]+$/.test(url.hostname)) return url.hostname.replace(/\.$/, "");
    context.addIssue(`"${text}" is not a domain such as example.com`);
    return z.NEVER;
  });

/** A domain, or a file or folder by its name or path. Most names pass for domains, and are matched as both. */
const domainOrFile = z.union([
  domain,
  z
    .string()
    .max(300)
    .refine((text) => text.trim() && !/^\w+:\/\//.test(text), "Name a domain such as example.com, or a file or folder")
    .transform((text) =>
      text
        .trim()
        .toLowerCase()
        .replaceAll("\\", "/")
        .replace(/^\.?\/|\/$/g, ""),
    ),
]);

const day = z.iso.date("Write dates as YYYY-MM-DD");

/** What a user may ask of the web's sources. */
export const searchFilters = z.object({
  dateRange: z
    .object({ from: day.optional(), to: day.optional() })
    .refine(({ from, to }) => !from || !to || from <= to, "The date range ends before it starts")
    .optional(),
  prefer: z.array(domain).max(100).optional(),
  exclude: z.array(domainOrFile).max(100).optional(),
});

export const isDomain = (entry: string): boolean => domain.safeParse(entry).success;

/** A year or a month counts if any of it is in the range. So does an unknown date: most pages state none. */
export function isInRange(date: string | undefined, { from, to }: DateRange = {}): boolean {
  if (!date) return true;
  return (!from || date >= from.slice(0, date.length)) && (!to || date <= to);
}
