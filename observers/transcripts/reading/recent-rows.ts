import type { Pointer } from "../../../data-schema/records/common.ts";
import { embeddedRow, type Row, readRowAt } from "./row.ts";

/** Rows by pointer. A result is mostly judged against a call just before it, so the last few are kept parsed. */
export interface Rows {
  at(pointer: Pointer): Row | undefined;
  keep(pointer: Pointer, row: Row, bytes: number): void;
}

const KEPT_ROWS = 16;
const LARGEST_KEPT = 64 * 1024;

export function recentRows(root: string): Rows {
  const kept: (readonly [Pointer, Row])[] = [];
  let count = 0;
  return {
    at(pointer) {
      const row = kept.find(([{ file, offset }]) => offset === pointer.offset && file === pointer.file)?.[1];
      return row ? (embeddedRow(row) ?? row) : readRowAt(root, pointer);
    },
    keep(pointer, row, bytes) {
      if (bytes <= LARGEST_KEPT) kept[count++ % KEPT_ROWS] = [pointer, row];
    },
  };
}
