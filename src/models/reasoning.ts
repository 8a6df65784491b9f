const TAG = /<(\/?)(?:think|thinking|thought|reasoning)>/gi;
const STARTS_AS_JSON = /^\s*(```json|\{\s*"|\[\s*[{"])/;

/**
 * Removes the reasoning that some models write into their reply. Give it the whole reply, since a tag can be split
 * over parts. A tag in backticks or inside a JSON reply is the subject of the text, and stays.
 */
export function stripReasoning(reply: string): string {
  let kept = "";
  let from = 0;
  let open: RegExpExecArray | undefined;
  for (const tag of reply.matchAll(TAG)) {
    const end = tag.index + tag[0].length;
    if (open) {
      if (tag[1]) [open, from] = [undefined, end];
      continue;
    }
    if (reply[tag.index - 1] === "`") continue;
    const before = reply.slice(from, tag.index);
    if (!kept && STARTS_AS_JSON.test(before) && !startsLine(reply, tag.index)) break;
    if (!tag[1]) open = tag;
    // With no opening tag, the chat template wrote it, so all before this one is reasoning.
    const isReasoning = !open && from === 0;
    if (!isReasoning && (kept || before.trim())) kept += before;
    from = end;
  }
  // Reasoning that never ends was cut off, unless the tag stood in the middle of a sentence.
  if (open && (!kept || startsLine(reply, open.index))) return kept.trim();
  return (kept + reply.slice(from)).trim();
}

function startsLine(text: string, index: number): boolean {
  return index === 0 || text[index - 1] === "\n";
}
