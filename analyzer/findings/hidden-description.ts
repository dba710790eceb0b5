import { plural } from "../../data-schema/text/figures.ts";
import { type Exposure, exposureFinder } from "./exposure.ts";
import type { Finding, Rule } from "./finding.ts";

/** Where the host cuts a description, unless `skillListingMaxDescChars` says otherwise. */
const DEFAULT_CUT = 1536;
const RECENT_SESSIONS = 20;

export const hiddenDescription: Rule = (library) => {
  const exposuresOf = exposureFinder(library);
  return library.skills.flatMap((skill): Finding[] => {
    const { installed } = skill;
    if (!installed?.modelInvocable || !installed.description || installed.nameOnly) return [];
    const recent: Exposure[] = [];
    for (const exposure of exposuresOf(skill)) if (recent.push(exposure) === RECENT_SESSIONS) break;
    const shown = recent[0]?.descriptionLength;
    const about = { kind: "hidden-description", skill: skill.name, key: skill.key, severity: "warning" } as const;
    if (shown === 0) {
      const dropped = recent.filter(({ descriptionLength }) => descriptionLength === 0).length;
      return [
        {
          ...about,
          subject: "dropped",
          message: `Claude saw only its name in ${dropped} of the last ${plural(recent.length, "session")}: the skill listing was over budget, so its description was dropped.`,
          fix: "Turn off skills you do not use in /skills, shorten long descriptions, or raise skillListingBudgetFraction in settings.json.",
        },
      ];
    }
    const { length } = installed.description;
    if (length <= DEFAULT_CUT || (shown !== undefined && shown >= length)) return [];
    return [
      {
        ...about,
        subject: "cut",
        message: `Its description is ${plural(length, "character")}, and Claude sees only the first 1,536.`,
        fix: "Shorten description and when_to_use, and put when to use the skill first.",
        file: installed.file,
      },
    ];
  });
};
