import fs from "node:fs";

/** Eight times the longest line seen in real use. A longer one is skipped without being held in memory. */
export const LONGEST_LINE = 16 * 1024 * 1024;

/** Small enough to stay in the processor's cache while it is searched. */
const CHUNK = 256 * 1024;
const NEWLINE = 10;

/** Whole lines, each ending in a newline, that start at byte `offset` of their file. Valid until the next read. */
export type ChunkVisitor = (lines: Buffer, offset: number) => void;

export interface LinesRead {
  /** The end of the last whole line. */
  readonly offset: number;
  readonly oversized: number;
  /** What follows it: a line that is still being written, or that lacks only its newline. */
  readonly rest: Buffer;
}

let buffer = Buffer.allocUnsafeSlow(CHUNK);

/** Reads from byte `start` to the end of the file, in bounded memory. */
export function readLines(handle: number, start: number, visit: ChunkVisitor): LinesRead {
  let offset = start;
  let held = 0;
  let dropped = 0;
  let oversized = 0;
  for (;;) {
    if (held >= LONGEST_LINE) {
      dropped += held;
      held = 0;
    } else if (buffer.length - held < CHUNK / 2) {
      buffer = Buffer.concat([buffer.subarray(0, held)], Math.min(buffer.length * 4, LONGEST_LINE + CHUNK));
    }
    const room = Math.min(CHUNK, buffer.length - held);
    const count = fs.readSync(handle, buffer, held, room, offset + dropped + held);
    if (count === 0) return { offset, oversized, rest: buffer.subarray(0, dropped > 0 ? 0 : held) };
    const lastNewline = buffer.subarray(held, held + count).lastIndexOf(NEWLINE);
    const end = held + lastNewline + 1;
    held += count;
    if (lastNewline < 0) continue;
    let first = 0;
    if (dropped > 0) {
      first = buffer.indexOf(NEWLINE) + 1;
      oversized++;
    }
    visit(buffer.subarray(first, end), offset + dropped + first);
    offset += dropped + end;
    dropped = 0;
    buffer.copyWithin(0, end, held);
    held -= end;
  }
}

/** The line that starts at byte `offset`; empty if it is oversized. */
export function readLineAt(handle: number, offset: number): Buffer {
  for (let length = 4096; length <= LONGEST_LINE; length *= 8) {
    const bytes = Buffer.allocUnsafe(length);
    const count = fs.readSync(handle, bytes, 0, length, offset);
    const end = bytes.subarray(0, count).indexOf(NEWLINE);
    if (end >= 0 || count < length) return bytes.subarray(0, end >= 0 ? end : count);
  }
  return Buffer.alloc(0);
}
