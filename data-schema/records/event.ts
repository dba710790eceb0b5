import * as z from "zod/mini";
import { envelope, pointerSchema } from "./common.ts";

const where = { ...envelope, session: z.optional(z.string()), project: z.optional(z.string()) };

/** Something that happened in a session, with or without a skill. The id is the row's, so copies count once. */
export const eventSchema = z.discriminatedUnion("kind", [
  z.object({ ...where, kind: z.literal("compaction"), trigger: z.optional(z.string()) }),
  z.object({ ...where, kind: z.literal("subagent"), model: z.optional(z.string()) }),
  z.object({
    ...where,
    kind: z.literal("hook-trouble"),
    trouble: z.enum(["failure", "block", "timeout"]),
    event: z.string(),
    /** The event with what it matched, such as `PostToolUse:Edit`. */
    hookName: z.optional(z.string()),
    /** With secrets removed. The host leaves it out for time-outs, async hooks and HTTP hooks. */
    command: z.optional(z.string()),
    exitCode: z.optional(z.number()),
    durationMs: z.optional(z.number()),
    signature: z.optional(z.string()),
    at: z.optional(pointerSchema),
  }),
  z.object({
    ...where,
    kind: z.literal("guard-fire"),
    guard: z.string(),
    action: z.enum(["block", "warn", "restore"]),
    /** Which of the guard's own rules matched. Never text from the call. */
    rule: z.optional(z.string()),
    /** The `tool_use` id of the call, and the subagent that made it. */
    call: z.optional(z.string()),
    agent: z.optional(z.string()),
  }),
]);
export type EventRecord = z.infer<typeof eventSchema>;
