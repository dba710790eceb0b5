import fs from "node:fs";
import { pipeline } from "node:stream/promises";
import ndjson from "ndjson";
import { compile } from "zod/mini";
import { Refusal } from "../errors.ts";
import { FORMAT_VERSION, type LedgerRecord, type Stream } from "./stream.ts";

export interface ReadResult {
  /** Where the next read starts: a last line without its newline may still be being written. */
  readonly offset: number;
  /** Complete lines that are not valid records. */
  readonly skipped: number;
  readonly endsTorn: boolean;
}

/** Validates the records in bytes `start` to `end` of `file` and hands each to `accept`. */
export async function readRecords<T extends LedgerRecord>(
  file: string,
  stream: Stream<T>,
  range: { readonly start: number; readonly end: number },
  accept: (record: T) => void,
): Promise<ReadResult> {
  const schema = compile(await stream.schema());
  let offset = range.start;
  let completeLines = 0;
  let accepted = 0;
  let unfinished = Buffer.alloc(0);

  const take = (value: { v?: unknown }): boolean => {
    if (typeof value.v === "number" && value.v > FORMAT_VERSION) {
      throw new Refusal(
        `${file} holds records in format ${value.v}, and this skillops reads up to format ${FORMAT_VERSION}. Nothing was changed.`,
        "Upgrade to the newer skillops that wrote them, or set SKILLOPS_HOME to another folder.",
      );
    }
    const parsed = schema.safeParse(value);
    if (parsed.success) accept(parsed.data);
    return parsed.success;
  };

  // ndjson drops bad lines uncounted and stops at a bare `null`, so lines are counted and screened on the way in.
  const objectLines = (bytes: Buffer): { text: string; count: number } => {
    const lines = bytes
      .toString()
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
    return { text: `${lines.filter((line) => line.startsWith("{")).join("\n")}\n`, count: lines.length };
  };
  const parse = (source: AsyncIterable<string> | string[], onRecord: () => void): Promise<void> =>
    pipeline(source, ndjson.parse({ strict: false }), async (values: AsyncIterable<object>) => {
      for await (const value of values) if (take(value)) onRecord();
    });

  async function* wholeLines(): AsyncIterable<string> {
    for await (const chunk of fs.createReadStream(file, { ...range, end: range.end - 1, highWaterMark: 1 << 20 })) {
      const bytes = Buffer.concat([unfinished, chunk as Buffer]);
      const length = bytes.lastIndexOf("\n") + 1;
      const { text, count } = objectLines(bytes.subarray(0, length));
      unfinished = bytes.subarray(length);
      offset += length;
      completeLines += count;
      yield text;
    }
  }
  await parse(wholeLines(), () => accepted++);

  // An editor may have dropped the final newline from a record that is whole.
  const last = objectLines(unfinished);
  let endsTorn = last.count > 0;
  if (endsTorn) {
    await parse([last.text], () => {
      endsTorn = false;
    });
  }
  return { offset, skipped: completeLines - accepted, endsTorn };
}
