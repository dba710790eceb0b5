import type { Splice } from "../../../data-schema/patch-text.ts";
import { splitFrontmatter } from "../../../data-schema/split-frontmatter.ts";
import type { Substitution } from "./substitution.ts";

interface Span {
  readonly text: string;
  readonly offset: number;
}

const FENCE = /^\s*(?:`{3,}|~{3,})\s*(\S*)/;
const SHELL_LANGUAGE = /^(?:!|(?:ba|z)?sh|shell|console|powershell)?$/i;
/** Inline code, and bare text that reads as a command: one that is indented or follows "run", with a path or a flag. */
const COMMAND_IN_PROSE = /`[^`]+`|(?<=^ {4}|\b(?:run|execute):? )[\w.-]+(?: \w+){0,2} \S*[-/.]\w[^`]*/gi;
const WARNS_AGAINST = /\b(?:not|never|avoid|don't|instead of|rather than)\b[^.;,]*$/i;
const ONE_COMMAND = /(?<=(?:^|[;&|(])\s*(?:\$ )?(?:sudo |\w+=\S* )*)[\w.][^;&|()]*/g;

/** The pieces of a skill's body that it tells the model to run. */
function* shellSpans(text: string): Generator<Span> {
  const { body, bodyOffset } = splitFrontmatter(text);
  let language: string | undefined;
  for (const { 0: line, index } of body.matchAll(/.+/g)) {
    const offset = bodyOffset + index;
    const fence = FENCE.exec(line);
    if (fence) language = language === undefined ? fence[1] : undefined;
    else if (language === undefined) {
      for (const { 0: code, index: at } of line.matchAll(COMMAND_IN_PROSE)) {
        const isAdvised = !WARNS_AGAINST.test(line.slice(Math.max(0, at - 80), at));
        if (isAdvised) yield { text: code.replaceAll("`", " "), offset: offset + at };
      }
    } else if (SHELL_LANGUAGE.test(language)) yield { text: line, offset };
  }
}

/** Where the skill gives the command that fails, and what to put there. */
export function splicesFor(text: string, { action, flag, replacement }: Substitution): Splice[] {
  return [...shellSpans(text)].flatMap((span) =>
    [...span.text.matchAll(ONE_COMMAND)].flatMap(({ 0: command, index }): Splice[] => {
      if (!`${command} `.startsWith(`${action} `)) return [];
      const at = flag ? `${command.replaceAll("=", " ")} `.indexOf(` ${flag} `) + 1 : 0;
      if (flag && at === 0) return [];
      return [{ offset: span.offset + index + at, length: (flag ?? action).length, text: replacement }];
    }),
  );
}
