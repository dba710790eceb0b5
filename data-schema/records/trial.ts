import * as z from "zod/mini";
import { answeredFindingSchema } from "./amendment.ts";
import { envelope, timestamp } from "./common.ts";

/** A randomised comparison of two stored versions, begun at `ts`. To end it, the record is appended with `end`. */
export const trialSchema = z.object({
  ...envelope,
  key: z.string(),
  skill: z.string(),
  control: z.string(),
  candidate: z.string(),
  reason: z.string(),
  findings: z.array(answeredFindingSchema),
  proposal: z.optional(z.string()),
  /** `superseded`: the skill's text changed in some other way, so the control is gone. */
  end: z.optional(z.object({ ts: timestamp, cause: z.enum(["adopted", "stopped", "harmful", "superseded"]) })),
});
export type TrialRecord = z.infer<typeof trialSchema>;
