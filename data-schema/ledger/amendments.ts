import type { AmendmentRecord } from "../records/amendment.ts";
import type { Stream } from "./stream.ts";

export const AMENDMENTS: Stream<AmendmentRecord> = {
  file: "amendments.jsonl",
  schema: async () => (await import("../records/amendment.ts")).amendmentSchema,
};
