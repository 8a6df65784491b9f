/** Tests start the real command and real worker threads, which run from `dist`. */
export default async function buildFirst() {
  await import("../../scripts/build.ts");
}
