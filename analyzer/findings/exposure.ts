import type { SessionRecord } from "../../data-schema/records/session.ts";
import { loadsIn } from "../../data-schema/resolve-name.ts";
import type { Library, Skill } from "../library/model.ts";

/** A session in which the model was offered a skill. */
export interface Exposure {
  readonly time: number;
  /** 0 if the description was dropped from the listing. */
  readonly descriptionLength: number;
}

const lastTimeOf = ({ lastTs }: SessionRecord): number => Date.parse(lastTs);

/** Gives a skill's exposures, newest first. They are produced on demand, since most questions need only a few. */
export function exposureFinder({ sessions, listings }: Library): (skill: Skill) => Generator<Exposure> {
  const listed = sessions
    .filter((session) => session.listings.length > 0)
    .map((session) => ({
      time: lastTimeOf(session),
      project: session.project,
      shown: session.listings.map((id) => listings.get(id)?.descriptions),
    }))
    .sort((a, b) => b.time - a.time);
  return function* ({ name, installed }) {
    if (!installed?.modelInvocable || installed.shadowedBy) return;
    for (const session of listed) {
      if (!loadsIn(installed, session.project)) continue;
      const descriptionLength = session.shown.findLast((descriptions) => typeof descriptions?.[name] === "number")?.[
        name
      ];
      if (descriptionLength !== undefined) yield { time: session.time, descriptionLength };
    }
  };
}
