import { Tokenizer } from "htmlparser2";

/** What htmlparser2 keeps private. It is bundled, and a test compares the two tokenizers. */
interface Internals {
  buffer: string;
  index: number;
  fastForwardTo(code: number): boolean;
  stateText(code: number): void;
  handleInAttributeValue(code: number, quote: number): void;
}

const Stepping = Tokenizer as unknown as new () => Internals;

const TEXT = /[^<&]*/y;
const IN_DOUBLE_QUOTES = /[^"&]*/y;
const IN_SINGLE_QUOTES = /[^'&]*/y;
const DOUBLE_QUOTE = 0x22;

class Skipping extends Stepping {
  override fastForwardTo(code: number): boolean {
    const found = this.buffer.indexOf(String.fromCharCode(code), this.index + 1);
    this.index = found < 0 ? this.buffer.length - 1 : found;
    return found >= 0;
  }

  override stateText(): void {
    super.stateText(this.skip(TEXT));
  }

  override handleInAttributeValue(_: number, quote: number): void {
    super.handleInAttributeValue(this.skip(quote === DOUBLE_QUOTE ? IN_DOUBLE_QUOTES : IN_SINGLE_QUOTES), quote);
  }

  /** Moves to the character after the run, or else to the last one, and gives its code. */
  private skip(run: RegExp): number {
    run.lastIndex = this.index;
    run.test(this.buffer);
    this.index = Math.min(run.lastIndex, this.buffer.length - 1);
    return this.buffer.charCodeAt(this.index);
  }
}

/** Jumps over the scripts, values and text that htmlparser2 steps through. The markup must be given in one piece. */
export const SkippingTokenizer = Skipping as unknown as typeof Tokenizer;
