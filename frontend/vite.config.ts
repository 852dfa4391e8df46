import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import type { Plugin } from "vite";
import { defineConfig } from "vitest/config";

const here = (path: string) => resolve(import.meta.dirname, path);

const SHIPPED_FILES = {
  "swagger/swagger-ui-bundle.js": "swagger-ui-dist/swagger-ui-bundle.js",
  "swagger/swagger-ui-bundle.js.LICENSE.txt": "swagger-ui-dist/swagger-ui-bundle.js.LICENSE.txt",
  "swagger/swagger-ui.css": "swagger-ui-dist/swagger-ui.css",
  "swagger/LICENSE": "swagger-ui-dist/LICENSE",
  "swagger/NOTICE": "swagger-ui-dist/NOTICE",
  "licenses-font.txt": "@fontsource-variable/inter/LICENSE",
};

/** Swagger UI, so that /docs works offline, and the licences that must travel with what we bundle. */
function shipFiles(): Plugin {
  return {
    name: "ship-files",
    generateBundle() {
      for (const [fileName, from] of Object.entries(SHIPPED_FILES)) {
        this.emitFile({ type: "asset", fileName, source: readFileSync(here(`node_modules/${from}`)) });
      }
    },
  };
}

const server = process.env.PD_ARENA_DEV_SERVER ?? "http://127.0.0.1:8000";

export default defineConfig({
  plugins: [react(), tailwindcss(), shipFiles()],
  resolve: { alias: { "@": here("src") } },
  build: {
    outDir: process.env.PD_ARENA_WEB_DIR || here("../backend/pd_arena/web"),
    emptyOutDir: true,
    assetsInlineLimit: 0,
    license: { fileName: "licenses.md" },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800, // ECharts, which loads with the first chart
  },
  server: {
    // The Host header is kept, so that it still agrees with the browser's Origin.
    proxy: { "^/(api/|docs|openapi.json|swagger/)": { target: server, ws: true, changeOrigin: false } },
  },
  // Isolated, each file would start a process and import React again, which takes longer than the tests.
  test: { include: ["src/**/*.test.{ts,tsx}"], maxWorkers: 1, isolate: false },
});
