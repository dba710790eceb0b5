import { shortHash } from "../../data-schema/hash.ts";
import type { Notice } from "../../data-schema/summary.ts";
import { oneLine } from "../../data-schema/text/printable.ts";
import { developmentsIn } from "../findings/overlays-and-trials.ts";
import type { Library } from "../library/model.ts";
import { nameOf } from "./name.ts";

export const overlayAndTrialNotices = (library: Library): Notice[] =>
  developmentsIn(library).map(({ skill, kind, subject, time, severity, isOpen, message, fix }) => ({
    id: shortHash(`${kind} ${subject}`),
    time,
    text: oneLine(`${nameOf(skill)}: ${message} ${severity === "info" ? fix : "Run /audit-skills"}`),
    repeats: isOpen,
  }));
