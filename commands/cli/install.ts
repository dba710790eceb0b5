import { findPlaces } from "../../data-schema/places.ts";
import { printable } from "../../data-schema/text/printable.ts";
import { version } from "../../package.json";
import { confirm } from "./confirm.ts";
import { writeCopy } from "./installation/copy.ts";
import { type InstallOptions, installFolder } from "./installation/location.ts";
import { ownReceipt } from "./installation/receipt.ts";

export async function install(options: InstallOptions): Promise<void> {
  const places = findPlaces();
  const folder = installFolder(places, options.scope);
  const previous = ownReceipt(folder);
  await confirm(`install skillops ${version} in ${printable(folder)}`, options);
  writeCopy(folder);
  console.log(
    options.json
      ? JSON.stringify({ folder, version, replaced: previous?.version ?? null })
      : printable(`Installed skillops ${version} in ${folder}.`),
  );
}
