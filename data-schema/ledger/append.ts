import fs from "node:fs";
import path from "node:path";
import { type Places, PRIVATE_FILE, PRIVATE_FOLDER } from "../places.ts";
import type { LedgerRecord, Stream } from "./stream.ts";

export const streamPath = (places: Places, stream: { readonly file: string }): string =>
  path.join(places.data, stream.file);

const NEWLINE = 10;

/**
 * Appends without a lock and returns the number of bytes written. One O_APPEND write keeps concurrent writers'
 * lines whole, and a line that a crash left unfinished is closed first, so it cannot swallow the next record.
 */
export function appendRecords<T extends LedgerRecord>(
  places: Places,
  stream: Stream<T>,
  records: readonly T[],
): number {
  fs.mkdirSync(places.data, { recursive: true, mode: PRIVATE_FOLDER });
  const file = fs.openSync(streamPath(places, stream), "a+", PRIVATE_FILE);
  try {
    const { size } = fs.fstatSync(file);
    const last = Buffer.of(NEWLINE);
    if (size > 0) fs.readSync(file, last, 0, 1, size - 1);
    const lines = records.map((record) => `${JSON.stringify(record)}\n`).join("");
    const bytes = Buffer.from(last[0] === NEWLINE ? lines : `\n${lines}`);
    fs.appendFileSync(file, bytes);
    return bytes.length;
  } finally {
    fs.closeSync(file);
  }
}
