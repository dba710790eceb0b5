import type * as z from "zod/mini";

/** The format version that this release writes, and the newest that it reads. */
export const FORMAT_VERSION = 1;

export interface LedgerRecord {
  readonly v: typeof FORMAT_VERSION;
  readonly id: string;
  readonly ts: string;
}

/** One append-only file of the ledger. */
export interface Stream<T extends LedgerRecord> {
  readonly file: `${string}.jsonl`;
  /** Built on use, so that code which only appends, or reads from the cache, never loads zod. */
  readonly schema: () => Promise<z.ZodMiniType<T>>;
  /** Of the records that share an id, the one with the highest rank counts. Without it, the first does. */
  readonly rank?: (record: T) => number;
}
