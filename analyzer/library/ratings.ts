import type { FeedbackRecord } from "../../data-schema/records/feedback.ts";
import { DAY_MS } from "../../data-schema/text/figures.ts";
import type { Load } from "./loads.ts";

export interface Ratings {
  readonly byRun: ReadonlyMap<string, FeedbackRecord>;
  /** Ratings of the skill for which there was no run. */
  readonly loose: readonly FeedbackRecord[];
}

/** The rating in force for each of one skill's loads. One that names no run is for the last in the day before it. */
export function ratingsOf(loads: readonly Load[], feedback: readonly FeedbackRecord[]): Ratings {
  const byRun = new Map<string, FeedbackRecord>();
  const loose: FeedbackRecord[] = [];
  if (feedback.length === 0) return { byRun, loose };
  // A run that was rated before its transcript was written went by the id of a sighting.
  const runIds = new Map(loads.flatMap(({ id, sightings }) => sightings.map((sighting) => [sighting.id, id] as const)));
  // The order of appending decides, so that a clock set back cannot keep an old rating in force.
  for (const record of feedback) {
    const time = Date.parse(record.ts);
    const named = record.run === undefined ? undefined : (runIds.get(record.run) ?? record.run);
    const run = named ?? loads.findLast((load) => load.time <= time && time - load.time <= DAY_MS)?.id;
    if (run === undefined) loose.push(record);
    else if (record.rating === "withdrawn") byRun.delete(run);
    else if (named !== undefined || byRun.get(run)?.run === undefined) byRun.set(run, record);
  }
  return { byRun, loose };
}
