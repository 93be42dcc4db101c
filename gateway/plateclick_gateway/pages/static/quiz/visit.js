// Moves between the screens: welcome, limits, questions, results.

import { newId, on } from "../parts/http.js";
import { stored } from "../parts/storage.js";
import { resultsScreen } from "../results/results.js";
import { connect } from "./client.js";
import { limitsScreen } from "./limits.js";
import { expiredScreen, scarceScreen } from "./notices.js";
import { questionScreen } from "./question.js";
import { survey } from "./survey.js";
import { welcomeScreen } from "./welcome.js";

/** Every screen is given the `app`: the widget's settings, to which this adds `api` and `place`. */
export function visit(app) {
  const { t, stage, emit, filters } = app;
  let api, place;

  stage.onError = ({ status, message }) => {
    emit("error", { status, message });
    if (status === 401) stage.show(expiredScreen(t));
    return status === 401;
  };
  const step = (work) => () => stage.attempt(work);

  async function open() {
    if (!app.token) return stage.show(expiredScreen(t));
    api = app.api = await connect(app.token);
    place = app.place = placeOf(await api.user(), filters);
    const quiz = place.quizId && (await api.quiz(place.quizId).catch(on(404, () => null)));
    if (quiz) return present(quiz);
    const start = starter();
    const onStart = step(app.skipLimits ? start : () => askLimits(start));
    stage.show(await welcomeScreen(app, { onStart, onResults: step(() => results(null)) }));
  }

  async function askLimits(then) {
    stage.show(await limitsScreen(app, then));
  }

  /** A step that starts one quiz, however often it is tried. */
  function starter() {
    const key = newId();
    return async function start() {
      const found = await survey(app);
      const begin = async () => {
        const quiz = await api.startQuiz({ ...filters, course: found.course }, `${key}-${found.course === "main"}`);
        place.save({ quizId: quiz.id, course: found.course, picks: {} });
        await present(quiz);
      };
      if (!found.obstacles) return begin();
      const actions = {
        onChange: step(() => askLimits(start)),
        onBegin: step(begin),
        onResults: step(() => results(null)),
      };
      stage.show(scarceScreen(t, found, actions));
    };
  }

  /** A conflict means that the quiz has moved on in another tab, so show it as it now is. */
  const change = (quiz, request) =>
    stage.attempt(async () => present(await request().catch(on(409, () => api.quiz(quiz.id)))));
  const undo = (quiz) => () => change(quiz, () => api.undo(quiz));

  async function present(quiz) {
    if (quiz.done) return results(quiz);
    const shownAt = performance.now();
    const screen = questionScreen(t, quiz, {
      picks: place.picks[quiz.round] ?? [],
      onUndo: quiz.answered ? undo(quiz) : null,
      onBack: app.skipLimits ? null : step(() => askLimits((changed) => (changed ? starter()() : present(quiz)))),
      onPick(picks) {
        stage.dismissTrouble(); // trying again would send the ticks as they were
        place.save({ picks: { ...place.picks, [quiz.round]: picks } });
      },
      onAnswer(liked) {
        const seconds = Math.round(performance.now() - shownAt) / 1000;
        change(quiz, () => api.answer(quiz, liked, seconds));
      },
    });
    stage.show(screen);
  }

  async function results(quiz) {
    const screen = await resultsScreen(app, {
      ranOut: quiz?.ended_because === "out_of_dishes",
      onLimits: step(() => askLimits(() => results(quiz))),
      onAgain: () => stage.attempt(starter()),
      onUndo: quiz?.answered && undo(quiz),
      onErase: app.erasable && step(erase),
    });
    stage.show(screen);
  }

  async function erase() {
    await api.erase();
    place.clear();
    stage.show(expiredScreen(t, "erased"));
    emit("erased");
  }

  stage.attempt(open);
}

/** The person's `quizId` and its `course`, the `picks` of each grid, and their `plan`. Each menu or course has its own. */
function placeOf(user, filters) {
  const slot = stored("localStorage", `place.${JSON.stringify([user.incarnation, filters])}`);
  const place = {
    ...slot.read(),
    save: (changes) => slot.write(Object.assign(place, changes)),
    clear: () => slot.write(null),
  };
  return place;
}
