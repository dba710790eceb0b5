export type Verdict = "IMPROVED" | "NO CHANGE" | "DEGRADED" | "NOT ENOUGH DATA";

/** `NO CHANGE` says that success has moved by less than this many percentage points, either way. */
export const LARGE_EFFECT_POINTS = 30;
