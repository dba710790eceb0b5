import { appendRecords } from "../../data-schema/ledger/append.ts";
import { USAGE } from "../../data-schema/ledger/streams.ts";
import type { Places } from "../../data-schema/places.ts";
import { OWN_PREFIX } from "../../data-schema/slash-arguments.ts";
import type { Payload } from "./run-hook.ts";
import { sightingOf } from "./sighting.ts";

/** The host expands the prompts of MCP servers through the same event as skills. */
const isAboutSkill = ({ tool_name: tool = "Skill", expansion_type: expansion = "slash_command" }: Payload): boolean =>
  tool === "Skill" && expansion === "slash_command";

/** Appends a sighting of a load, or of the result of its launch. */
export async function recordLoad(payload: Payload, places: Places): Promise<void> {
  if (!isAboutSkill(payload)) return;
  const { record } = sightingOf(payload, places, new Date());
  if (record.skill.startsWith(OWN_PREFIX)) return;
  appendRecords(places, USAGE, [record]);
}
