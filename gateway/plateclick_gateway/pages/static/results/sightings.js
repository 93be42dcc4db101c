// Sends `shown` for each dish that was really on screen: half of it, for a second, with no dialog over it.

const [SHARE, DWELL_MS] = [0.5, 1_000];
const LONGEST_ID = 128;

/** Returns `watch(card)`. The event's id makes a dish count once a day, however often the page is loaded. */
export function sightings(api) {
  const inViewSince = new Map();
  let timer;

  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target, intersectionRatio } of entries) {
        if (intersectionRatio >= SHARE) inViewSince.set(target, performance.now());
        else inViewSince.delete(target);
      }
      timer ??= setTimeout(report, DWELL_MS);
    },
    { threshold: SHARE },
  );

  function report() {
    const [now, seen] = [performance.now(), []];
    for (const [card, since] of inViewSince) {
      if (!card.isConnected) inViewSince.delete(card);
      else if (document.hidden || card.getRootNode().querySelector("dialog[open]")) inViewSince.set(card, now);
      else if (now - since >= DWELL_MS) seen.push(card);
    }
    for (const card of seen) {
      inViewSince.delete(card);
      observer.unobserve(card);
    }
    timer = inViewSince.size ? setTimeout(report, DWELL_MS / 2) : null;
    // Losing these only means that a dish fades later, which is no reason to trouble the person.
    if (seen.length) api.record(...seen.map((card) => shown(card.dataset.id))).catch(() => {});
  }

  return (card) => observer.observe(card);
}

function shown(recipe_id) {
  const id = [...`shown ${new Date().toDateString()} ${recipe_id}`].slice(0, LONGEST_ID).join("");
  return { id, recipe_id, type: "shown" };
}
