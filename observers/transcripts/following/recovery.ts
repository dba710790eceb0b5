import { shapeOf } from "../../../data-schema/command-shape.ts";
import type { Pointer } from "../../../data-schema/records/common.ts";
import type { SimpleCommand } from "../../../data-schema/shell.ts";
import { type Fields, fields, messageBlocks, text } from "../reading/row.ts";
import { commandsIn, mainCommand, retryOf } from "./shell-calls.ts";
import type { Following, Purpose, Work } from "./state.ts";

const NO_SUCH_SUBCOMMAND = /unknown (?:…|command)|is not a .*command|missing script|no task/i;

export const inputOf = (following: Following, call: string, at: Pointer | undefined): Fields =>
  fields(messageBlocks((at && following.rows.at(at)) ?? {}).find(({ id }) => id === call)?.input);

export const commandsOf = (input: Fields): SimpleCommand[] => commandsIn(text(input.command) ?? "");

function recoverFrom(work: Work, isOvercome: (purpose: Purpose) => boolean): void {
  work.standing = work.standing.filter(({ signal: index, purpose }) => {
    const signal = work.signals[index];
    if (signal && isOvercome(purpose)) signal.recovered = true;
    return !signal?.recovered;
  });
}

/** Any call that works gets past an error, except that only looking around does not get past a failed check. */
export function recover(work: Work, purpose: Purpose): void {
  if (purpose !== "idle" && work.standing.length > 0)
    recoverFrom(work, (failed) => failed !== "check" || purpose !== "look");
}

export const recoverAll = (work: Work): void => recover(work, "act");

/** Looking for something, not finding it and asking what to do is the skill at work. */
export const recoverByAsking = (work: Work): void => recoverFrom(work, (failed) => failed === "look");

/** Notes a shell call that worked as the fix for each recent error whose command it varies. */
export function noteFixes(following: Following, work: Work, commands: readonly SimpleCommand[], at: Pointer): void {
  work.unfixed = work.unfixed.filter((error) => {
    const signal = work.signals[error.signal];
    const tried = commandsOf(inputOf(following, error.call, signal?.callAt));
    const failed = tried.find((command) => shapeOf(command) === signal?.command) ?? mainCommand(tried);
    const retry = failed && retryOf(failed, commands, NO_SUCH_SUBCOMMAND.test(signal?.signature ?? ""));
    if (!signal || !retry) return --error.triesLeft > 0;
    // The same command again means that something else fixed it.
    if (JSON.stringify(retry) !== JSON.stringify(failed)) Object.assign(signal, { fix: shapeOf(retry), fixAt: at });
    return false;
  });
}
