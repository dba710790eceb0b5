import { findPlaces } from "../../data-schema/places.ts";
import { printable } from "../../data-schema/text/printable.ts";
import { confirm } from "./confirm.ts";
import { removeCopy } from "./installation/copy.ts";
import { type InstallOptions, installFolder } from "./installation/location.ts";
import { ownReceipt } from "./installation/receipt.ts";

export async function uninstall(options: InstallOptions): Promise<void> {
  const places = findPlaces();
  const folder = installFolder(places, options.scope);
  const receipt = ownReceipt(folder);
  if (!receipt) return;
  await confirm(`remove ${printable(folder)}`, options);
  removeCopy(folder, receipt);
}
