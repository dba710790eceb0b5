import { appendRecords } from "../../data-schema/ledger/append.ts";
import { USAGE } from "../../data-schema/ledger/streams.ts";
import type { Places } from "../../data-schema/places.ts";
import type { LocatedSkill } from "../../data-schema/skill.ts";
import { OWN_PREFIX } from "../../data-schema/slash-arguments.ts";
import { locateSkill } from "../skills/locate.ts";
import { pinVersion } from "../skills/versions.ts";
import type { Payload } from "./run-hook.ts";
import { sightingOf } from "./sighting.ts";

/** The host expands the prompts of MCP servers through the same event as skills. */
const isAboutSkill = ({ tool_name: tool = "Skill", expansion_type: expansion = "slash_command" }: Payload): boolean =>
  tool === "Skill" && expansion === "slash_command";

/** Appends a sighting of a load, or of the result of its launch. */
export function recordLoad(payload: Payload, places: Places): void {
  // A call that the person stops fails too, and that says nothing about its launch.
  if (!isAboutSkill(payload) || payload.is_interrupt === true) return;
  const { record, cwd } = sightingOf(payload, places, new Date());
  if (record.skill.startsWith(OWN_PREFIX)) return;
  let skill: LocatedSkill | undefined;
  let version: string | undefined;
  try {
    skill = record.launchFailed === undefined ? locateSkill(places, record.skill, cwd) : undefined;
    version = skill && pinVersion(places, skill);
  } finally {
    // A skill that cannot be read or stored was loaded all the same.
    appendRecords(places, USAGE, [{ ...record, key: skill?.key, version, release: skill?.plugin?.release }]);
  }
}
