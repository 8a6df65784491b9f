/** Stands in for `node:url`, so that the page can word its references with the same code as every export. */
export function fileURLToPath(url: string): string {
  return decodeURIComponent(new URL(url).pathname);
}
