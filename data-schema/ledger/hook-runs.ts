import type { HookRunRecord } from "../records/hook-run.ts";
import type { Stream } from "./stream.ts";

/** It grows with every turn, so only the commands that report on hooks read it. */
export const HOOK_RUNS: Stream<HookRunRecord> = {
  file: "hook-runs.jsonl",
  schema: async () => (await import("../records/hook-run.ts")).hookRunSchema,
};
