export function isoDay(date: string | null | undefined): string | undefined {
  const written = /^\d{4}-\d\d-\d\d/.exec(date ?? "")?.[0];
  const time = Date.parse(written ?? date ?? "");
  return Number.isNaN(time) ? undefined : new Date(time).toISOString().slice(0, 10);
}

export function cleanLine(text: string | null | undefined): string {
  return (text ?? "").replace(/[\s\p{Cc}]+/gu, " ").trim();
}

export async function parseMarkup(markup: string, type: "text/html" | "text/xml"): Promise<ParentNode> {
  const { DOMParser } = await import("linkedom");
  return new DOMParser().parseFromString(markup, type) as unknown as ParentNode;
}

/** A snippet without its highlighting tags and entities. */
export async function withoutTags(html: string | null | undefined): Promise<string> {
  const fragment = await parseMarkup(`<div>${html ?? ""}</div>`, "text/html");
  return textAt(fragment, "div");
}

export function textAt(parent: ParentNode, selector: string): string {
  return cleanLine(parent.querySelector(selector)?.textContent);
}
