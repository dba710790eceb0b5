import type { OverlayRecord } from "../../data-schema/records/overlay.ts";
import type { VersionRecord } from "../../data-schema/records/version.ts";
import type { Skill } from "./model.ts";

/** A version that became the skill's, on disk or through an overlay. */
export interface VersionInForce {
  readonly version: string;
  readonly time: number;
  readonly origin: Exclude<VersionRecord["origin"], "staged"> | "overlay";
  readonly label: string | undefined;
  /** What an update did to the skill's overlay. If that was `applied`, the model never read the update as it is. */
  readonly overlay?: OverlayRecord["state"];
}

/** In no order. A trial's candidate is not among them, since the skill keeps its version during a trial. */
export function versionsInForce({ versions, overlays }: Pick<Skill, "versions" | "overlays">): VersionInForce[] {
  const updates = overlays.filter(({ update }) => update !== undefined);
  // An overlay's record dates an update better than the times of its files do.
  const redated = new Set(updates.map(({ update }) => update));
  return [
    ...versions.flatMap(({ id, version, ts, origin, label }) =>
      origin === "staged" || redated.has(id) ? [] : { version, time: Date.parse(ts), origin, label },
    ),
    ...updates.flatMap(({ state, upstream, version, ts, label }): VersionInForce[] => {
      const update = { version: upstream, time: Date.parse(ts), origin: "disk", label, overlay: state } as const;
      return state === "applied" ? [update, { version, time: update.time, origin: "overlay", label }] : [update];
    }),
  ];
}
