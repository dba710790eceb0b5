import type { Selection } from "./model.ts";

/** Whether a period or a project was chosen, rather than all of history. */
export const isNarrowed = (selection: Selection): boolean =>
  Object.values(selection).some((part) => part !== undefined);
