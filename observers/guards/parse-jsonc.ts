// Importing the package itself on demand would keep its formatter and editor in the bundle.
export { parse } from "jsonc-parser";
