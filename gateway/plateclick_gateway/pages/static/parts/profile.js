// A taste profile as a picture: a plate of likes, a side plate of dislikes, and a chart of each kind.

import { h } from "./dom.js";

export const KINDS = ["traits", "cuisines", "ingredients"];
const PLATES = { liked: 7, disliked: 4 };
const [SURE, LIKELY] = [0.9, 0.75];
const WEAK = 0.3;

const certainty = ({ corrected, confidence }) =>
  corrected ? "stated" : confidence >= SURE ? "sure" : confidence >= LIKELY ? "likely" : "hunch";

/** The surest of each kind first, then the second surest of each, and so on. */
function highlights(profile, side) {
  const ranked = KINDS.flatMap((kind) => profile[kind][side].map((liking, rank) => ({ ...liking, kind, rank })));
  return ranked.sort((a, b) => a.rank - b.rank || b.confidence - a.confidence).slice(0, PLATES[side]);
}

/** Lengths are in hundredths of the plate's width. A full plate has one helping in the middle and the rest around it. */
function plate(t, profile, side) {
  const likings = highlights(profile, side).sort((a, b) => b.strength - a.strength);
  const hasMiddle = likings.length === 1 || likings.length > 4;
  const [orbit, widest] = likings.length > 4 ? [28.5, 28.5] : [22, likings.length > 3 ? 31 : 37];
  const helpings = likings.map((liking, index) => {
    const name = t.named(liking.name);
    const angle = (2 * Math.PI * index) / (likings.length - hasMiddle) - 2.2;
    const [x, y] = hasMiddle && !index ? [0, 0] : [orbit * Math.cos(angle), orbit * Math.sin(angle)];
    const size = widest * (0.75 + (0.25 * liking.strength) / (likings[0].strength || 1));
    const letters = Math.max(7, ...name.split(" ").map((word) => word.length));
    return h(`span.helping.${liking.kind}.${certainty(liking)}`, { vars: { x, y, size, letters } }, name);
  });
  const label = likings.map((liking) => t.named(liking.name)).join(", ");
  return (
    likings.length &&
    h(
      `figure.${side}`,
      h("div.plate", { role: "img", "aria-label": label }, helpings),
      h("figcaption", t(`taste.${side}`)),
    )
  );
}

/** Bars are drawn against the strongest thing that was inferred. */
function strongest(profile) {
  const inferred = KINDS.flatMap((kind) => Object.values(profile[kind]).flat()).filter((liking) => !liking.corrected);
  return Math.max(WEAK, ...inferred.map((liking) => liking.strength));
}

function row(t, kind, side, liking, control) {
  const percent = Math.round(100 * liking.confidence);
  return h(
    `li.liking.${kind}.${side}.${certainty(liking)}`,
    h("span.name", t.named(liking.name), h("small", t(`taste.${certainty(liking)}`, { percent }))),
    h("span.meter", { vars: { strength: liking.strength }, "aria-hidden": true }),
    control?.(kind, liking.name),
  );
}

/** A person's `neutral` corrections are not in the profile, and are listed so that they can be taken back. */
function chart(t, profile, corrections, kind, control) {
  const neutral = Object.keys(corrections[kind]).filter((name) => corrections[kind][name] === "neutral");
  const sides = { ...profile[kind], neutral: neutral.map((name) => ({ name, strength: 0, corrected: true })) };
  const lists = Object.entries(sides)
    .filter(([, likings]) => likings.length)
    .map(([side, likings]) => [
      h("h3", t(`taste.${side}`)),
      h(
        "ul",
        likings.map((liking) => row(t, kind, side, liking, control)),
      ),
    ]);
  return lists.length && h(`section.panel.chart.${kind}`, h("h2", t(`taste.${kind}`)), lists);
}

/** `control(kind, name)` makes whatever goes at the end of a row. */
export function profileView(t, profile, corrections, control) {
  const charts = KINDS.map((kind) => chart(t, profile, corrections, kind, control)).filter(Boolean);
  if (!charts.length) return h("p.empty", t("taste.nothing"));
  return h(
    "div.profile",
    h(
      "div.plates",
      Object.keys(PLATES).map((side) => plate(t, profile, side)),
    ),
    h("p.note.legend", t("taste.legend"), " ", t("taste.evidence", profile.evidence)),
    h("div.charts", { vars: { strongest: strongest(profile) } }, charts),
  );
}
