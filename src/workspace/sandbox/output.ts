import { stripVTControlCharacters } from "node:util";

const OUTPUT_LIMIT = 200_000;

/** Keeps the start and the end of a stream, in bounded memory. */
export class CappedOutput {
  private head = "";
  private tail = "";
  private length = 0;

  constructor(private readonly limit = OUTPUT_LIMIT) {}

  add(text: string): this {
    const room = Math.max(0, Math.floor(this.limit / 2) - this.head.length);
    this.head += text.slice(0, room);
    this.tail += text.slice(room);
    this.length += text.length;
    if (this.tail.length > this.limit) this.tail = this.tail.slice(-this.limit / 2);
    return this;
  }

  toString(): string {
    const tail = this.tail.slice(-this.limit / 2);
    const cut = this.length - this.head.length - tail.length;
    const text = cut > 0 ? `${this.head}\n[${cut} characters cut]\n${tail}` : this.head + tail;
    return stripVTControlCharacters(text).replaceAll("\0", "");
  }
}
