import { sumOf } from "../../data-schema/group.ts";
import { compact, DAY_MS, plural } from "../../data-schema/text/figures.ts";
import { exposureFinder } from "./exposure.ts";
import type { Rule } from "./finding.ts";

/** Fewer chances than this to be used say nothing. */
const FEWEST_SESSIONS = 3;
const STALE_AFTER_DAYS = 30;
const CHARACTERS_PER_TOKEN = 4;
const NAMED = 5;

/** One line for all of them. A skill whose description was hidden is not to blame, and has a finding of its own. */
export const unusedSkills: Rule = (library) => {
  const exposuresOf = exposureFinder(library);
  const unused = library.skills
    .flatMap((skill) => {
      const lastUsed = skill.runs.at(-1)?.time;
      const staleFrom = lastUsed === undefined ? 0 : lastUsed + STALE_AFTER_DAYS * DAY_MS;
      let [sessions, characters] = [0, 0];
      for (const { time, descriptionLength } of exposuresOf(skill)) {
        if (time < staleFrom) break;
        if (descriptionLength > 0) sessions++;
        characters ||= descriptionLength && descriptionLength + skill.name.length;
      }
      return sessions >= FEWEST_SESSIONS
        ? [{ label: skill.label, sessions, characters, isStale: lastUsed !== undefined }]
        : [];
    })
    .sort((a, b) => b.sessions * b.characters - a.sessions * a.characters);
  if (unused.length === 0) return [];
  const stale = unused.filter(({ isStale }) => isStale).length;
  const tokens = compact(sumOf(unused, ({ characters }) => characters) / CHARACTERS_PER_TOKEN);
  const names = unused.slice(0, NAMED).map(({ label, sessions }) => `${label} (${plural(sessions, "session")})`);
  const more = unused.length > NAMED ? ` and ${unused.length - NAMED} more` : "";
  return [
    {
      kind: "unused",
      skill: null,
      key: null,
      severity: "info",
      message: `${plural(unused.length, "skill")} shown to Claude went unused${stale > 0 ? ` (${stale} last ran over ${STALE_AFTER_DAYS} days before)` : ""}, at about ${tokens} tokens a session: ${names.join(", ")}${more}.`,
      fix: "Remove those you do not need, or turn them off in /skills. For the rest, say in the description when to use them.",
    },
  ];
};
