export interface Piece {
  text: string;
  quoted: boolean;
}

/** Cuts a passage into the stretches that its quotes cover and those between. Overlapping quotes merge. */
export function highlight(passage: string, quotes: string[]): Piece[] {
  const spans = quotes
    .map((quote) => ({ start: passage.indexOf(quote), length: quote.length }))
    .filter(({ start }) => start >= 0)
    .sort((a, b) => a.start - b.start);
  const pieces: Piece[] = [];
  let position = 0;
  for (const { start, length } of spans) {
    pieces.push({ text: passage.slice(position, start), quoted: false });
    pieces.push({ text: passage.slice(Math.max(position, start), start + length), quoted: true });
    position = Math.max(position, start + length);
  }
  return [...pieces, { text: passage.slice(position), quoted: false }].filter(({ text }) => text);
}
