// Bundles every `*.entry.ts` and `*.entry.tsx` to dist/<name>.cjs. CommonJS starts faster than an ES module.
import { createHash } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";
import { globSync } from "tinyglobby";
import { writeCompiled } from "./esbuild.bytecode.mjs";
import { fittedInk } from "./esbuild.ink.mjs";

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

const compiled = (entryPoints, plugins) =>
  build({
    ...shared,
    entryPoints,
    format: "cjs",
    outExtension: { ".js": ".cjs" },
    define: { ...constants, "import.meta.url": "__filename", "import.meta.dirname": "__dirname" },
    supported: { "dynamic-import": false },
    plugins,
    write: false,
  }).then(({ outputFiles }) => outputFiles.forEach(writeCompiled));

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  compiled([...entries("ts"), ...LIBRARIES.map((name) => ({ in: name, out: name }))], [librariesApart]),
  compiled(entries("tsx"), [fittedInk]),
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
