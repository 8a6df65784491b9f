export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.floor(sorted.length / 2)];
}

/** Progress goes to standard error, which leaves standard output to the results. */
export const note = (text: string): void => console.error(text);
