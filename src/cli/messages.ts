// The line on which a person types to the conductor while teams work.
import { clearScreenDown, createInterface, cursorTo, moveCursor } from "node:readline";
import { note } from "./output.ts";

interface MessageLine {
  /** Runs `print` so that its output lands above what is being typed. */
  above(print: () => void): void;
  /** Waits for a half-typed message. Otherwise its last keys, and its Enter, would answer the next question. */
  finishTyping(): Promise<void>;
  close(): void;
}

export function openMessageLine(
  send: (text: string) => void,
  input: NodeJS.ReadableStream = process.stdin,
  output: NodeJS.WritableStream = process.stderr,
): MessageLine {
  const reader = createInterface({ input, output, terminal: true, prompt: "Message the conductor: " });
  let isOpen = true;
  let onLineEnd = () => {};

  function erase(): void {
    moveCursor(output, 0, -reader.getCursorPos().rows);
    cursorTo(output, 0);
    clearScreenDown(output);
  }

  function above(print: () => void): void {
    if (isOpen) erase();
    print();
    if (!isOpen) return;
    // Readline moves back up over the rows of a wrapped line before it draws.
    output.write("\n".repeat(reader.getCursorPos().rows));
    reader.prompt(true);
  }

  function close(): void {
    if (isOpen) erase();
    reader.close();
  }

  reader.on("line", (line) => {
    if (line.trim()) send(line);
    reader.prompt();
    onLineEnd();
  });
  reader.on("close", () => {
    isOpen = false;
    onLineEnd();
  });
  // While readline has the terminal, Ctrl-C is a key and no signal.
  reader.on("SIGINT", () => {
    close();
    process.kill(process.pid, "SIGINT");
  });
  reader.prompt();

  return {
    above,
    close,
    async finishTyping() {
      if (!isOpen || !reader.line.trim()) return;
      above(() => note("A question is waiting. Send or clear your message, with Enter, to see it.", "yellow"));
      await new Promise<void>((resolve) => {
        onLineEnd = resolve;
      });
    },
  };
}
