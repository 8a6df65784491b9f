export { readTools } from "./read.ts";
export { runTool } from "./run.ts";
export { writeTools } from "./write.ts";
