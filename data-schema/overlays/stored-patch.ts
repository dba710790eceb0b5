import type { Places } from "../places.ts";
import { splitFrontmatter } from "../split-frontmatter.ts";
import { loadMainText } from "../version-store.ts";
import type { Patch } from "./rebase.ts";

export const storedBody = (places: Places, version: string): string =>
  splitFrontmatter(loadMainText(places, version)).body;

/** The change of body between two stored versions. Refuses if either is damaged. */
export const storedPatch = (places: Places, from: string, to: string): Patch => ({
  base: storedBody(places, from),
  patched: storedBody(places, to),
});
