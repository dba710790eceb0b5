const LONGEST_NAME = 200;

/** The name in a Skill call or a typed command, without its slash or anything that follows it, such as arguments. */
export function skillNameIn(given: string | undefined): string | undefined {
  return given?.trim().replace(/^\//, "").split(/\s/, 1)[0]?.slice(0, LONGEST_NAME) || undefined;
}

/** `lint` for `kit:lint`. */
export const shortName = (name: string): string => name.slice(name.lastIndexOf(":") + 1);
