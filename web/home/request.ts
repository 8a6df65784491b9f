// From what a person has ticked to the body of POST /runs.
import type { Offer } from "../../src/api/routes/offer.ts";
import type { Depth } from "../../src/research/input.ts";
import { plural } from "../../src/text.ts";
import { baseName } from "../ui/format.ts";

/** The API takes 100 MB, and base64 adds a third. */
const MAX_UPLOAD_MB = 70;

export interface Choices {
  depth: Depth;
  docs: string[];
  files: File[];
  /** In a follow-up, the names of its run's files. */
  earlierFiles?: string[];
  /** Search the web although files were added. */
  alsoWeb: boolean;
  reviewPlan: boolean;
  repo?: string;
  yes: boolean;
  /** What to review. Empty for the current branch. */
  range: string;
}

export interface OptionsProps {
  offer: Offer;
  choices: Choices;
  change(part: Partial<Choices>): void;
}

export function firstChoices({ docs, repos }: Offer): Choices {
  return {
    depth: "standard",
    docs,
    files: [],
    alsoWeb: false,
    reviewPlan: false,
    repo: repos[0],
    yes: false,
    range: "",
  };
}

/** A file whose name is taken gets a number, as in "notes (2).md". */
export function withFiles({ files, earlierFiles = [] }: Choices, added: FileList | null): Pick<Choices, "files"> {
  const all = [...files];
  const isTaken = (name: string) => earlierFiles.includes(name) || all.some((file) => file.name === name);
  for (const file of added ?? []) {
    let { name } = file;
    for (let number = 2; isTaken(name); number++) name = file.name.replace(/(\.[^.]*)?$/, ` (${number})$1`);
    all.push(name === file.name ? file : new File([file], name));
  }
  return { files: all };
}

export function usesWeb({ files, alsoWeb }: Choices, { web }: Offer): boolean {
  return web === "optional" ? files.length === 0 || alsoWeb : web === "always";
}

export function sourcesOf(choices: Choices, offer: Offer): string {
  const files = choices.files.length > 0 ? [plural(choices.files.length, "added file")] : [];
  return [...(usesWeb(choices, offer) ? ["the web"] : []), ...choices.docs.map(baseName), ...files].join(", ");
}

export async function researchRequest(topic: string, choices: Choices, offer: Offer): Promise<object> {
  const { depth, docs, files, alsoWeb, reviewPlan } = choices;
  if (files.reduce((sum, { size }) => sum + size, 0) > MAX_UPLOAD_MB * 2 ** 20) {
    throw new Error(`Add at most ${MAX_UPLOAD_MB} MB of files. For more, start the server with --docs FOLDER.`);
  }
  const uploads = await Promise.all(files.map(async (file) => ({ name: file.name, content: await base64Of(file) })));
  const search = offer.web === "optional" && alsoWeb ? "web" : undefined;
  return { topic, depth, docs, uploads, search, review_plan: reviewPlan };
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",").slice(1).at(-1) ?? "");
    reader.onerror = () => reject(new Error(`${file.name} could not be read. If it is a folder, add its files.`));
    reader.readAsDataURL(file);
  });
}
