// Runs in the isolation that host-latency.ts sets up. A call's time is the gap between two requests to the model.
import { median } from "simple-statistics";
import { startHost, startInstalledHost } from "../host/harness/host.ts";
import { skill, tool } from "../host/harness/model.ts";
import { skillMd } from "../support/sandbox.ts";

const CALLS = 20;
const WARM_UP_CALLS = 2;
const ROUNDS = 4;
/** Stands in for the model's own time, without which async hooks would pile up as they never do in use. */
const MODEL_MS = 200;

const names = Array.from({ length: CALLS }, (_, index) => `skill-${index}`);
const skillFile = (name) => `.claude/skills/${name}/SKILL.md`;
const files = Object.fromEntries(
  names.flatMap((name) => [
    [skillFile(name), skillMd(name)],
    [`project/${name}.txt`, name],
  ]),
);
const WORK = [
  { work: "Skill call on the real host", target: { addedMs: 5 }, call: (_host, name) => skill(name) },
  {
    work: "Read call on the real host",
    // No hook runs, so this allows only for the noise between two sessions.
    target: { addedMs: 1 },
    call: (host, name) => tool("Read", { file_path: `${host.project}/${name}.txt` }),
  },
];

async function callTimes(host, call) {
  await host.print(
    "work",
    names.map((name) => ({ delay: MODEL_MS, blocks: call(host, name) })),
  );
  await host.settled();
  const times = host.model.requests.map(({ at }) => at).slice(WARM_UP_CALLS);
  return times.slice(1).map((at, index) => at - times[index] - MODEL_MS);
}

const cleanUps = [];
try {
  const bare = await startHost(files, (cleanUp) => cleanUps.push(cleanUp));
  const observed = await startInstalledHost(files, (cleanUp) => cleanUps.push(cleanUp));
  const rows = [];
  for (const { work, target, call } of WORK) {
    const [without, withHooks] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      without.push(...(await callTimes(bare, call)));
      withHooks.push(...(await callTimes(observed, call)));
    }
    rows.push({ work, ms: median(withHooks), baselineMs: median(without), target });
  }
  if (!observed.ledger("usage.jsonl").some(({ source }) => source === "hook")) throw new Error("No hook ran.");
  console.log(JSON.stringify(rows));
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
}
