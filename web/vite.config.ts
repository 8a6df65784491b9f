import { fileURLToPath } from "node:url";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export default defineConfig({
  root: here("."),
  plugins: [react()],
  logLevel: "warn",
  // Under a test runner NODE_ENV is "test", which would select React's development build.
  define: { "process.env.NODE_ENV": '"production"' },
  oxc: { jsx: { development: false } },
  resolve: { alias: { "node:url": here("report/file-url.ts") } },
  build: {
    outDir: here("../dist/web"),
    emptyOutDir: true,
    // The content security policy allows no data: address.
    assetsInlineLimit: 0,
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    license: { fileName: "assets/licenses.txt" },
  },
});
