import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licence of each package that these bundled files came from. */
export function noticesFor(files: string[]): string {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const read = (file: string): string => readFileSync(join(folder, file), "utf8").trim();
    const { name, version, license } = JSON.parse(read("package.json"));
    const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [`${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
  });
  return `${notices.join("\n\n---\n\n")}\n`;
}
