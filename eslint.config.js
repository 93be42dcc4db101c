import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

// These files predate the linter. Remove one from the list when it is rewritten, and never add one.
const UNLINTED_FILES = [
  "console/catalog.js",
  "console/import.js",
  "console/layout.js",
  "console/main.js",
  "console/map.js",
  "console/report.js",
  "console/review.js",
  "console/statistics.js",
  "console/unknown.js",
  "console/upload.js",
  "console/users.js",
  "page.js",
  "parts/dish.js",
  "parts/dom.js",
  "parts/http.js",
  "parts/limits.js",
  "parts/profile.js",
  "parts/recipe.js",
  "parts/stage.js",
  "parts/storage.js",
  "parts/strings.js",
  "parts/wording.js",
  "quiz/client.js",
  "quiz/food-field.js",
  "quiz/limits.js",
  "quiz/notices.js",
  "quiz/question.js",
  "quiz/survey.js",
  "quiz/visit.js",
  "quiz/welcome.js",
  "results/feed.js",
  "results/marks.js",
  "results/plan.js",
  "results/results.js",
  "results/sightings.js",
  "results/taste.js",
  "widget.js",
];

export default defineConfig([
  globalIgnores([".venv", "data", "dist", ...UNLINTED_FILES.map((path) => `gateway/plateclick_gateway/pages/static/${path}`)]),
  { files: ["**/*.js"], extends: [js.configs.recommended], languageOptions: { globals: globals.browser } },
]);
