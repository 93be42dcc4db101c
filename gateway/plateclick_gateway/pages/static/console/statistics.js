// How many people finish the quiz, how long it takes, and where the others stop.

import { h } from "../parts/dom.js";
import { figures, header, number } from "./layout.js";

export async function statisticsSection({ call }) {
  const { started, finished, median_seconds, left_after } = await call("GET", "quiz-statistics");
  const title = header("Quizzes", "Of the latest 5,000. A quiz that is under way counts as unfinished.");
  if (!started) return [title, h("p.empty", "Nobody has started a quiz yet.")];
  const most = Math.max(...left_after);
  const bar = (count, answers) =>
    h(
      "li",
      h("span", `${answers} ${answers === 1 ? "answer" : "answers"}`),
      h("progress", { max: most, value: count, "aria-hidden": true }),
      h("strong", number(count)),
    );
  return [
    title,
    figures({
      Started: started,
      Finished: finished,
      "Share finished": `${Math.round((100 * finished) / started)}%`,
      "Median time": median_seconds === null ? "Unknown" : `${Math.round(median_seconds)} s`,
    }),
    left_after.length &&
      h("section.panel", h("h2", "Unfinished quizzes stopped after"), h("ol.stops", left_after.map(bar))),
  ];
}
