import type { Workspace } from "../workspace.ts";
import { periodText } from "./coverage.ts";

/** A report's title and facts, then the period that it covers. */
export const headingOf = (workspace: Workspace, ...facts: string[]): string =>
  [...facts, periodText(workspace), workspace.options.demo && "demo"].filter(Boolean).join(" · ");
