import fs from "node:fs";
import path from "node:path";
import { isSystemError } from "./errors.ts";
import { cacheFile, type Places, PRIVATE_FILE, PRIVATE_FOLDER } from "./places.ts";

/** Set by the build to a hash of the source, so that one release never trusts another's cache. */
declare const BUILD_ID: string | undefined;
const build: string = typeof BUILD_ID === "string" ? BUILD_ID : "source";

const checksum = (body: Uint8Array): string => String(process.getBuiltinModule("node:zlib").crc32(body));

/** The value last written under `name`, or undefined if it is absent, damaged or from another build. */
export function readCache<T>(places: Places, name: string): T | undefined {
  try {
    const bytes = fs.readFileSync(cacheFile(places, name));
    const headerEnd = bytes.indexOf("\n");
    const body = bytes.subarray(headerEnd + 1);
    if (bytes.toString("latin1", 0, headerEnd) !== `${build} ${checksum(body)}`) return undefined;
    return JSON.parse(body.toString()) as T;
  } catch (error) {
    if (isSystemError(error)) return undefined;
    throw error;
  }
}

/** A cache that cannot be written costs only time, so that is not an error. */
export function writeCache(places: Places, name: string, value: unknown): void {
  const file = cacheFile(places, name);
  const body = Buffer.from(JSON.stringify(value));
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: PRIVATE_FOLDER });
    // Written in place: the checksum turns a torn or interleaved write into a miss.
    fs.writeFileSync(file, Buffer.concat([Buffer.from(`${build} ${checksum(body)}\n`), body]), { mode: PRIVATE_FILE });
  } catch (error) {
    if (!isSystemError(error)) throw error;
  }
}
