import * as z from "zod/mini";
import { amendmentSchema } from "./amendment.ts";
import { envelope } from "./common.ts";

/** From `ts` on, how things stood with the patch of a plugin's skill. The latest record of a skill counts. */
export const overlaySchema = z.object({
  ...envelope,
  key: z.string(),
  /** Only an `applied` patch is served. One in `conflict` is tried again at each update. */
  state: z.enum(["applied", "conflict", "retired", "removed"]),
  /** The patch is the change from the stored version `base` to the stored version `version`. */
  base: z.string(),
  version: z.string(),
  /** The version in the plugin's folder, which is `base` while the patch is applied. */
  upstream: z.string(),
  /** If an update of the plugin led to this record: the id of that version record, and the plugin's release. */
  update: z.optional(z.string()),
  label: z.optional(z.string()),
  /** If the person's change led to it. Both are in one record so that a kill cannot part them. */
  amendment: z.optional(amendmentSchema),
});
export type OverlayRecord = z.infer<typeof overlaySchema>;
