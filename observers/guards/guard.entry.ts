// Starts the guards from V8's cached bytecode. Compiling the shell parser on each call would cost more than the rest
// of the decision, and Node has no such cache of its own before version 22.
import { existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import { isSystemError } from "../../data-schema/errors.ts";
import { logObserverError } from "../../data-schema/observer-errors.ts";
import { cacheFile, findPlaces, PRIVATE_FILE, PRIVATE_FOLDER } from "../../data-schema/places.ts";

declare const BUILD_ID: string;

const places = findPlaces();
const filename = join(__dirname, "guard-rules.cjs");
const cache = cacheFile(places, `guard-bytecode-${process.version}`);
const stamp = Buffer.from(BUILD_ID.padEnd(16));

/** V8 trusts its input, so the file holds two copies: comparing them is far quicker than loading a checksum. */
function readBytecode(): Buffer | undefined {
  if (!existsSync(cache)) return undefined;
  const bytes = readFileSync(cache);
  const copy = bytes.subarray(0, bytes.length / 2);
  const isIntact = copy.equals(bytes.subarray(copy.length)) && stamp.equals(copy.subarray(0, stamp.length));
  return isIntact ? copy.subarray(stamp.length) : undefined;
}

function compileAndSave(source: string): Script {
  mkdirSync(dirname(cache), { recursive: true, mode: PRIVATE_FOLDER });
  const file = openSync(cache, "w", PRIVATE_FILE);
  // Every function is compiled now, so that the cache serves whichever guard runs next.
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  setFlagsFromString("--lazy");
  const bytecode = script.createCachedData();
  writeFileSync(file, Buffer.concat([stamp, bytecode, stamp, bytecode]));
  return script;
}

function compile(source: string): Script {
  try {
    const cachedData = readBytecode();
    const script = cachedData && new Script(source, { filename, cachedData });
    return script?.cachedDataRejected === false ? script : compileAndSave(source);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    return new Script(source, { filename });
  }
}

try {
  compile(`(require) => {${readFileSync(filename, "utf8")}\n}`).runInThisContext()(require);
} catch (error) {
  logObserverError(places, "guards", error);
}
