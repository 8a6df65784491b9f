import { z } from "zod";
import { type Located, parseYaml, readText, yamlList } from "../../agents/team-files.ts";
import { GATES } from "./types.ts";

export const Name = z.string().regex(/^[a-z][a-z0-9-]{0,39}$/, "Use lower-case letters, digits and hyphens");

const Manifest = z.strictObject({
  description: z.string().trim().min(1),
  takes: yamlList(Name),
  uses: yamlList(Name),
  gives: Name,
  gates: yamlList(z.enum(GATES)),
  informs: yamlList(Name),
});
export type Manifest = z.infer<typeof Manifest>;

export function readManifest(file: string): Located<Manifest> {
  return parseYaml(file, readText(file), Manifest);
}
