// Looks at what this person may be shown, before a quiz: are there enough main dishes, and enough dishes at all?

const FULL_QUIZ = 46; // two grids of ten and thirteen pairs
const FEW = 9; // too few for a grid
const SAMPLE = 200;

const photos = (feed) => feed.items.filter((item) => item.recipe.has_photo).length;

/** Returns the `course` to ask about, the `count` of dishes if it is small, and the `obstacles` if it is too small. */
export async function survey({ api, filters, allCourses }) {
  const [all, mains] = await Promise.all([
    api.dishes({ ...filters, limit: SAMPLE }),
    filters.course || allCourses ? null : api.dishes({ ...filters, course: "main", limit: SAMPLE }),
  ]);
  // A quiz of photos teaches more than one of main dishes in which photos compete with drawings.
  const enoughMains = mains?.items.length >= FULL_QUIZ && (photos(mains) >= FULL_QUIZ || photos(all) < FULL_QUIZ);
  const count = all.items.length;
  const obstacles = count >= FEW ? [] : count ? await limitsAtWork(api, filters) : all.empty_because;
  return {
    course: enoughMains ? "main" : filters.course,
    count,
    obstacles: count < 2 || obstacles.length ? obstacles : null,
  };
}

/** The person's limits that rule out dishes in a sample of the catalog. The one that rules out most comes first. */
async function limitsAtWork(api, filters) {
  const { items } = await api.recipes({ limit: SAMPLE });
  const { excluded } = await api.rank({ ...filters, recipe_ids: items.map((recipe) => recipe.id) });
  const onOffer = excluded.filter(({ reasons }) => reasons.every((reason) => reason.user_id));
  const groups = Map.groupBy(
    onOffer.flatMap(({ reasons }) => reasons),
    (reason) => reason.text,
  );
  return [...groups.values()].sort((a, b) => b.length - a.length).map(([reason]) => reason);
}
