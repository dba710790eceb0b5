import path from "node:path";
import { findPlaces } from "../../data-schema/places.ts";
import { printable } from "../../data-schema/text/printable.ts";
import { confirm } from "./confirm.ts";
import { removeCopy, removeIfEmpty } from "./installation/copy.ts";
import { type InstallOptions, installFolder } from "./installation/location.ts";
import { ownReceipt } from "./installation/receipt.ts";
import { print, printJson } from "./output/print.ts";

export async function uninstall(options: InstallOptions): Promise<void> {
  const places = findPlaces();
  const folder = installFolder(places, options.scope);
  const receipt = ownReceipt(folder);
  let kept: string[] = [];
  if (receipt) {
    await confirm(`remove ${printable(folder)}`, options);
    kept = removeCopy(folder, receipt);
    // The host makes this for any plugin that it loads. We never write there.
    removeIfEmpty(path.join(places.hostConfig, "plugins", "data", "skillops-skills-dir"));
  }

  if (options.json) return printJson({ folder, removed: receipt !== undefined, kept, data: places.data });
  if (!receipt)
    return print([{ text: `skillops is not installed in ${folder}. \`skillops doctor\` shows any other install.` }]);
  await print([
    { text: `Removed skillops from ${folder}. Restart any open Claude Code session.` },
    kept.length > 0 && { text: `It did not put these there, so they stay: ${kept.join(", ")}.` },
    { text: `Your data stays in ${places.data}.` },
  ]);
}
