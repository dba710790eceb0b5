import type { Answer, Answers } from "../answers.ts";
import type { Action, Listing, Report, Row, Snapshot } from "../backend.ts";
import type { Column } from "../drawing/table.ts";
import { faint, type Line, paint, sentence, wrapped } from "../drawing/text.ts";
import type { Size, State } from "../state.ts";

/** What a screen is drawn from. */
export interface Context {
  readonly state: State;
  readonly snapshot: Snapshot;
  readonly ask: Answers["ask"];
  readonly linesOf: (report: Report, width: number) => readonly string[];
}

export type Verb = "good" | "bad" | "apply" | "trial" | "adopt" | "stop" | "rollback";
/** For each verb that a screen has: the action on a row, or why there is none. */
export type Actions = Partial<Record<Verb, Action | string>>;

/** A list with a preview of its selected row. */
export interface Screen<T extends Row = Row> {
  readonly name: string;
  list(context: Context): Answer<Listing<T>>;
  /** Without columns there is no list to show, only the preview of its one row. */
  columns?(context: Context): readonly Column<T>[];
  /** What the list's title adds to the screen's name. */
  caption?(context: Context): string;
  /** What the filter searches, if not only the row's name. */
  keywords?(row: T): string;
  title(row: T): Line;
  preview(row: T, context: Context, size: Size): readonly string[];
  /** The key of the skill that Enter opens. Without one, Enter enlarges the preview. */
  opens?(row: T): string;
  actions?(row: T, context: Context): Actions;
  /** What fills the room under a short list in a large window. `rows` are those that the filter lets through. */
  readonly aside?: {
    readonly title: string;
    lines(rows: readonly T[], context: Context, size: Size): readonly string[];
  };
}

export const trialActions = (skill: string): Actions => ({
  adopt: { kind: "adopt", skill },
  stop: { kind: "stop", skill },
});

export const openSkill = ({ state }: Context): string => state.skill?.key ?? "";

/** The clock, or the end of the period if that is earlier. */
export const nowIn = ({ snapshot }: Context): number =>
  Math.min(Date.now(), snapshot.until ?? Number.POSITIVE_INFINITY);

/** A report that was asked for, or what stands in its place meanwhile. */
export function answerLines({ value, error }: Answer<Report>, context: Context, width: number): readonly string[] {
  if (value) return context.linesOf(value, width);
  return wrapped(paint(error === undefined ? faint("…") : sentence(error, "warn")), width);
}
