import * as z from "zod/mini";
import type { GuardConfig } from "./guards.ts";

const flag = z.boolean("true or false");
const count = z.int("a whole number").check(z.minimum(1, "1 or more"));

/** Every setting but the guards'. A schema's message completes "expected …". The defaults are in `config.ts`. */
export const settingSchemas = {
  nudge: flag,
  auditAfterDays: count,
  auditAfterRuns: count,
  reviewer: z.array(z.string("text"), 'a program and its arguments, such as ["llm", "-m", "local"]'),
};

export type Config = GuardConfig & {
  readonly [Name in keyof typeof settingSchemas]: z.infer<(typeof settingSchemas)[Name]>;
};
