import { loadConfig } from "../../../data-schema/config.ts";
import { Refusal } from "../../../data-schema/errors.ts";
import { GUARD_NAMES, isOn } from "../../../data-schema/guards.ts";
import { findPlaces } from "../../../data-schema/places.ts";
import { findCheckout } from "../../../observers/skills/project-root.ts";
import type { HookCase } from "./read-cases.ts";

/** Refuses a case that is left to the person's guards when none is on, since its result would say nothing. */
export async function refuseWithoutGuards(cases: readonly HookCase[]): Promise<void> {
  const left = cases.filter(({ command, guards }) => command === undefined && guards === undefined);
  if (left.length === 0) return;
  const places = findPlaces();
  const { config } = await loadConfig(places);
  const { root } = findCheckout(process.cwd(), places.userHome);
  // A case with files runs in a scratch project, where only the user's own settings apply.
  const idle = left.find(({ files }) => !GUARD_NAMES.some((name) => isOn(config, name, files ? undefined : root)));
  if (!idle) return;
  throw new Refusal(
    `${idle.file} names no command, and no guard is on ${idle.files ? "for every project" : "here"}.`,
    "Give the hook with --command, or run `skillops guard enable <name>`.",
    2,
  );
}
