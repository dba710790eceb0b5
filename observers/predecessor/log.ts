import fs from "node:fs";
import { parse } from "jsonc-parser";
import * as z from "zod/mini";
import { timestamp } from "../../data-schema/records/common.ts";

export interface Log<T> {
  readonly entries: readonly T[];
  /** Pieces of the file that are not usable records. */
  readonly skipped: number;
}

/** A time in the spelling that the ledger uses. */
export const instant = z.pipe(
  timestamp,
  z.transform((ts) => new Date(ts).toISOString()),
);

/** Its records are flat objects, so one starts at each `{"name":` and ends at a `}` that ends a line. */
const BETWEEN_RECORDS = /(?=\{\s*"\w+"\s*:)|(?<=\}\r?)\n/;

/**
 * Reads a log of unisone/self-improving-skills. Its records are on one line or on several, and a backslash in the
 * last field can make one invalid, which the tolerant parser reads past.
 */
export function readLog<T>(file: string, schema: z.ZodMiniType<T>): Log<T> {
  if (!fs.existsSync(file)) return { entries: [], skipped: 0 };
  const pieces = new TextDecoder()
    .decode(fs.readFileSync(file))
    .split(BETWEEN_RECORDS)
    .map((piece) => piece.trim())
    .filter(Boolean);
  // A record that was cut short would parse too, with half a name.
  const entries = pieces.flatMap((piece) => (piece.endsWith("}") ? (schema.safeParse(parse(piece)).data ?? []) : []));
  return { entries, skipped: pieces.length - entries.length };
}
