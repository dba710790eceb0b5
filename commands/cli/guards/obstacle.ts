import type { Places } from "../../../data-schema/places.ts";
import { shellWord } from "../../../data-schema/text/printable.ts";
import { isEnabled } from "../../../observers/host-plugins.ts";
import { readSettingsFor, switchedOnIn } from "../../../observers/host-settings.ts";
import { findCopies, marketplaceObstacle, NOT_INSTALLED, type Obstacle } from "../checkup/installs.ts";

/** Why a guard that is on would not run in a session that starts in the working folder. */
export function obstacleToGuards(places: Places): Obstacle | undefined {
  const copies = findCopies(places);
  const settings = readSettingsFor(places, process.cwd(), []);
  const fromMarketplace = marketplaceObstacle(copies, settings);
  if (fromMarketplace) return fromMarketplace;
  const [loaded] = copies;
  if (!loaded?.scope) return NOT_INSTALLED;
  if (!isEnabled(loaded, settings)) {
    return { reason: "The plugin is disabled.", fix: `Run \`claude plugin enable ${shellWord(loaded.id)}\`.` };
  }
  const switchedOff = switchedOnIn(settings, "disableAllHooks");
  return switchedOff
    ? { reason: "All hooks are disabled.", fix: `Remove "disableAllHooks" from ${switchedOff}.` }
    : undefined;
}
