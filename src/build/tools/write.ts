import { z } from "zod";
import { defineTool, type Tool } from "../../agents/types.ts";
import { FileRefusal, type Workspace } from "../../workspace/types.ts";
import { textOf, unmasked } from "./masks.ts";
import { FilePath } from "./read.ts";
import { runTool } from "./run.ts";

/** What one agent must leave alone. */
export interface Lock {
  /** The paths whose change from one tree to the other is not allowed. */
  broken(from: string, to: string): Promise<string[]>;
  /** Tells the agent why, and what to do instead. */
  advice: string;
}

/** Write, Edit and a Bash that can change the worktree. */
export function writeTools(workspace: Workspace, lock?: Lock): Tool[] {
  const { files } = workspace;
  const write = defineTool({
    name: "Write",
    description: "Creates or replaces a whole file, and any folders that it needs.",
    input: z.object({ file_path: FilePath, content: z.string() }),
    writes: true,
    async execute({ file_path, content }) {
      const old = (await textOf(files, file_path)) ?? "";
      const mark = old.startsWith("\uFEFF") && !content.startsWith("\uFEFF") ? "\uFEFF" : "";
      await files.write(file_path, mark + withEndingsOf(old, unmasked(content, old)));
      return `Wrote ${file_path}.`;
    },
  });

  const edit = defineTool({
    name: "Edit",
    description: "Replaces exact text in a file. Several edits in one turn are applied in order.",
    input: z.object({
      file_path: FilePath,
      old_string: z.string().min(1).describe("Must occur exactly once, unless replace_all is set."),
      new_string: z.string(),
      replace_all: z.boolean().optional(),
    }),
    writes: true,
    async execute({ file_path, old_string, new_string, replace_all }) {
      const text = await files.read(file_path);
      const edited = replaced(text, unmasked(old_string, text), unmasked(new_string, text), replace_all);
      await files.write(file_path, edited);
      return `Edited ${file_path}.`;
    },
  });

  const tools: Tool[] = [write, edit, runTool(workspace, { writes: true })];
  return lock ? tools.map((tool) => locked(tool, workspace, lock)) : tools;
}

/** Models write \n whatever the file uses. */
const withEndingsOf = (file: string, text: string): string =>
  file.includes("\r\n") ? text.replace(/\r?\n/g, "\r\n") : text;

function replaced(text: string, old: string, replacement: string, all = false): string {
  const exactly = old.includes("\n") && text.includes(old);
  const pieces = text.split(exactly ? old : withEndingsOf(text, old));
  if (pieces.length === 1) throw new FileRefusal("old_string is not in the file. Copy it exactly, spaces included.");
  if (pieces.length > 2 && !all) {
    throw new FileRefusal(`old_string occurs ${pieces.length - 1} times. Add lines around it, or set replace_all.`);
  }
  return pieces.join(withEndingsOf(text, replacement));
}

/** Judges a call by what it did to the tree, so a shell command or a symlink is treated like a plain edit. */
function locked(tool: Tool, workspace: Workspace, lock: Lock): Tool {
  return {
    ...tool,
    async execute(input, run) {
      const before = workspace.tree;
      const output = await tool.execute(input, run);
      const after = await workspace.snapshot();
      const paths = after === before ? [] : await lock.broken(before, after);
      if (paths.length === 0) return output;
      await workspace.restorePaths(before, paths);
      const undone = `Conductor undid your change to ${paths.join(", ")}. ${lock.advice}`;
      throw new FileRefusal(tool.name === "Bash" ? `${output}\n${undone}` : undone);
    },
  };
}
