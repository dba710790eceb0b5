import { brokenFrontmatter } from "./broken-frontmatter.ts";
import { brokenLink } from "./broken-link.ts";
import { duplicateDescription } from "./duplicate-description.ts";
import { eatenPlaceholder } from "./eaten-placeholder.ts";
import type { Rule } from "./finding.ts";
import { oversized } from "./oversized.ts";
import { shadowed } from "./shadowed.ts";

/** The rules that need no history. */
export const FILE_RULES: readonly Rule[] = [
  brokenFrontmatter,
  brokenLink,
  eatenPlaceholder,
  shadowed,
  oversized,
  duplicateDescription,
];
