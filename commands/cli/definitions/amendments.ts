import type { Command } from "commander";

export function defineAmendmentCommands(_program: Command): void {}
