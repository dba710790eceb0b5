import type { LedgerRecord } from "./stream.ts";

/** One record for each id, in the order that the ids first appeared. */
export interface RecordSet<T> {
  all(): readonly T[];
  get(id: string): T | undefined;
  put(record: T): void;
}

/** Most commands only list the records, so the index by id is built on first use. */
export function recordSet<T extends LedgerRecord>(distinct: readonly T[]): RecordSet<T> {
  let listed: readonly T[] | undefined = distinct;
  let index: Map<string, T> | undefined;
  function byId(): Map<string, T> {
    if (index) return index;
    index = new Map();
    for (const record of distinct) index.set(record.id, record);
    return index;
  }
  return {
    all() {
      listed ??= [...byId().values()];
      return listed;
    },
    get: (id) => byId().get(id),
    put(record) {
      byId().set(record.id, record);
      listed = undefined;
    },
  };
}
