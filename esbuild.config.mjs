// Bundles every `*.entry.ts` to dist/<name>.cjs and every `*.entry.tsx` to dist/<name>.mjs.
// CommonJS starts faster; Ink needs an ES module for its top-level await.
import { createHash } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { basename, resolve } from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";
import { writeCompiled } from "./esbuild.bytecode.mjs";

const entries = (extension) =>
  globSync(`{commands,observers,tui}/**/*.entry.${extension}`).map((file) => ({
    in: file,
    out: basename(file, `.entry.${extension}`),
  }));

const sources = globSync(["{analyzer,data-schema,observers}/**/*.ts", "package-lock.json"]).sort();
const buildId = sources.reduce((hash, file) => hash.update(readFileSync(file)), createHash("sha256")).digest("hex");
const constants = { BUILD_ID: JSON.stringify(buildId.slice(0, 12)) };

const shared = {
  bundle: true,
  platform: "node",
  target: "node20",
  outdir: "dist",
  minify: true,
  mainFields: ["module", "main"],
  logLevel: "warning",
};

// Most commands need few of these, so each is a bundle of its own that is read on first use.
const LIBRARIES = ["diff", "marked", "ndjson", "proper-lockfile", "tinyglobby", "unbash", "write-file-atomic", "yaml"];
const librariesApart = {
  name: "libraries-apart",
  setup: (bundler) =>
    bundler.onResolve({ filter: new RegExp(`^(${LIBRARIES.join("|")})$`) }, ({ kind, path }) =>
      kind === "entry-point" ? undefined : { path: `./${path}.cjs`, external: true },
    ),
};

const withoutReactDevtools = {
  name: "without-react-devtools",
  setup: (bundler) => bundler.onLoad({ filter: /ink[\\/]build[\\/]devtools\.js$/ }, () => ({ contents: "" })),
};

// Ink's way of measuring and joining text takes longer than a key may. Each of the two files says why.
const withQuickFrames = {
  name: "with-quick-frames",
  setup(bundler) {
    const replace = (filter, importers, file) =>
      bundler.onResolve({ filter }, ({ importer }) => (importers.test(importer) ? { path: resolve(file) } : undefined));
    replace(/^\.\/output\.js$/, /node_modules[\\/]ink[\\/]/, "tui/terminal/compositor.ts");
    replace(/^string-width$/, /node_modules/, "tui/terminal/cell-width.ts");
  },
};

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  build({
    ...shared,
    entryPoints: [...entries("ts"), ...LIBRARIES.map((name) => ({ in: name, out: name }))],
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    define: { ...constants, "import.meta.url": "__filename", "import.meta.dirname": "__dirname" },
    supported: { "dynamic-import": false },
    plugins: [librariesApart],
    write: false,
  }).then(({ outputFiles }) => outputFiles.forEach(writeCompiled)),
  build({
    ...shared,
    entryPoints: entries("tsx"),
    format: "esm",
    outExtension: { ".js": ".mjs" },
    define: { ...constants, "process.env.NODE_ENV": '"production"' },
    banner: {
      js: 'import{createRequire as __requireFrom}from"node:module";const require=__requireFrom(import.meta.url),__filename=import.meta.filename;',
    },
    plugins: [withoutReactDevtools, withQuickFrames],
  }),
  // The mod runs inside Claude Code, which has no Node, reads the source before it loads it and shows people the result.
  build({
    ...shared,
    entryPoints: { mod: "observers/mod/register.ts" },
    platform: "neutral",
    format: "esm",
    minify: false,
    outExtension: { ".js": ".mjs" },
  }),
]);
