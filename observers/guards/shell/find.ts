import { UNKNOWN } from "../paths.ts";

interface Group {
  /** The names in the alternatives that an `-o` has closed, and in the one that is being read. */
  readonly earlier: string[];
  readonly names: string[];
  readonly isNegated: boolean;
}

/** The names that a file must have to reach the end of `tests`. One that is pruned or negated is not among them. */
function namesPassing(tests: readonly string[]): string[] {
  const open: Group[] = [{ earlier: [], names: [], isNegated: false }];
  for (const [index, test] of tests.entries()) {
    const { earlier, names } = open.at(-1) as Group;
    const isNegated = tests[index - 1] === "!" || tests[index - 1] === "-not";
    if (test === "(") open.push({ earlier: [], names: [], isNegated });
    else if (test === ")" && open.length > 1) {
      if (!open.pop()?.isNegated) open.at(-1)?.names.push(...earlier, ...names);
    } else if (test === "-o" || test === "-or") earlier.push(...names.splice(0));
    else if (/^-i?name$/.test(test) && !isNegated) names.push(tests[index + 1] ?? UNKNOWN);
  }
  return open.flatMap(({ names }) => names);
}

/** The paths that `find` acts on, or else prints, as far as its folders and `-name` tests spell them. */
export function foundBy(given: readonly string[]): string[] {
  const args = given.filter((arg) => !/^-[HLP]$/.test(arg));
  const upTo = (end: RegExp): string[] | undefined => {
    const index = args.findIndex((arg) => end.test(arg));
    return index < 0 ? undefined : args.slice(0, index);
  };
  const folders = upTo(/^[-(!]/) ?? args;
  const names = namesPassing(upTo(/^-(?:delete|exec|execdir)$/) ?? upTo(/^-print0?$/) ?? args);
  return (folders.length > 0 ? folders : ["."]).flatMap((folder) =>
    names.length > 0 ? names.map((name) => `${folder}/${UNKNOWN}/${name}`) : `${folder}/${UNKNOWN}`,
  );
}
