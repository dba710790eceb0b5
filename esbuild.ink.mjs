// Fits Ink to the dashboard's bundle. A test checks that the bundle draws the same frame as Ink does unchanged.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";

const INK = /node_modules[\\/]ink[\\/]/;

/** What is imported, by whom, and the file that stands in for it. Each of those files says why. */
const STAND_INS = [
  [/^\.\/output\.js$/, INK, "compositor.ts"],
  [/^\.\/sanitize-ansi\.js$/, INK, "only-styles.ts"],
  [/^yoga-layout$/, INK, "layout-engine.ts"],
  [/^string-width$/, /node_modules/, "cell-width.ts"],
];

export const fittedInk = {
  name: "fitted-ink",
  setup(bundler) {
    for (const [filter, importers, file] of STAND_INS) {
      const path = resolve("tui/terminal", file);
      bundler.onResolve({ filter }, ({ importer }) => (importers.test(importer) ? { path } : undefined));
    }
    // Only React's developer tools need a top-level await, which would rule out CommonJS and so bytecode.
    bundler.onLoad({ filter: /ink[\\/]build[\\/]reconciler\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replaceAll("isDev()", "false").replaceAll("await ", ""),
    }));
    Object.assign(bundler.initialOptions.define, {
      "process.env.NODE_ENV": '"production"',
      // Given `fetch`, the layout engine loads all of Node's HTTP client to read its own embedded WebAssembly.
      fetch: "undefined",
    });
  },
};
