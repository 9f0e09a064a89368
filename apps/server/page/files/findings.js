// Turns a frame's result into what is drawn over its picture.

import { percent, words } from "./format.js";

const CLASSES_SHOWN = 3;

const scored = ({ label, score }) => `${label} ${percent(score * 100)}`;

function cornersOf({ box, quad }) {
  if (quad) return quad;
  const [left, top, right, bottom] = box;
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}

function nameOf(finding) {
  if (finding.label === undefined) return "";
  const track = Number.isInteger(finding.track) ? ` #${finding.track}` : "";
  return scored({ label: finding.label + track, score: finding.score });
}

/** What a stage says of the whole of what it was shown. */
function remarksOf(stage, classes) {
  if (stage.error) return [words(stage.error)];
  if (stage.text) return [stage.text];
  return (stage.classes ?? []).slice(0, classes).map(scored);
}

function shapesOf(stage) {
  return (stage.detections ?? stage.lines ?? []).flatMap((finding) => {
    const parts = Object.values(finding.stages ?? {});
    const texts = [nameOf(finding), ...parts.flatMap((part) => remarksOf(part, 1))];
    const label = texts.filter(Boolean).join(" · ");
    const shape = { corners: cornersOf(finding), label, ink: finding.class ?? 1 };
    const inner = parts.flatMap(shapesOf).map((part) => ({ ...part, ink: part.ink + 2 }));
    return [shape, ...inner];
  });
}

/** `shapes` have their corners in the frame's pixels, and `captions` are of the whole frame. */
export function findingsOf(result) {
  const stages = result.stages ? Object.entries(result.stages) : [["", result]];
  return {
    shapes: stages.flatMap(([, stage]) => shapesOf(stage)),
    captions: stages.flatMap(([name, stage]) =>
      remarksOf(stage, CLASSES_SHOWN).map((remark) => (name ? `${name}: ${remark}` : remark)),
    ),
  };
}
