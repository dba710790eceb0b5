// Compiling a bundle takes Node longer than most commands take to run, and Node 20 keeps no compiled code between
// runs. So each CommonJS bundle is compiled here, once, and a small launcher starts it from V8's bytecode.
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

const runtime = () => [process.version, process.platform, process.arch].join("-");

// Any other Node finds no bytecode, or V8 rejects it, and then the source is compiled as usual.
const launcher = (name) => `#!/usr/bin/env node
const { existsSync, readFileSync } = require("node:fs");
const filename = __dirname + "/compiled/${name}.js";
const bytecode = __dirname + "/compiled/${name}." + (${runtime})();
const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
const script = new (require("node:vm").Script)(readFileSync(filename, "utf8"), { filename, cachedData });
script.runInThisContext()(module, exports, require, __filename, __dirname);
`;

function bytecodeOf(source) {
  // Otherwise V8 leaves each function uncompiled until its first call.
  setFlagsFromString("--no-lazy");
  const script = new Script(source);
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

/** Writes one of esbuild's output files as a launcher at its path, with its source and bytecode in `compiled/`. */
export function writeCompiled({ path, text }) {
  const name = basename(path, ".cjs");
  const folder = join(dirname(path), "compiled");
  const source = `(function (module, exports, require, __filename, __dirname) {${text}\n})`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, `${name}.js`), source);
  writeFileSync(join(folder, `${name}.${runtime()}`), bytecodeOf(source));
  writeFileSync(path, launcher(name), { mode: 0o755 });
}
