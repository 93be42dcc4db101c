// One import: its upload, its progress, and then what happened to its rows.

import { facts } from "../parts/dish.js";
import { button, fill, h } from "../parts/dom.js";
import { newId, path } from "../parts/http.js";
import { createReportNote } from "./code-scheme.js";
import { figures, paged, row, table } from "./layout.js";
import { upload } from "./upload.js";

const POLL_MS = 400;
const ALWAYS = { created: "Created", updated: "Updated", unchanged: "Unchanged", rejected: "Rejected" };
const IF_ANY = {
  skipped: "Skipped",
  pruned: "Taken off the menu",
  warnings: "With warnings",
  failed_photos: "Failed photos",
  with_unknown_lines: "With unknown ingredients",
};

export class Report {
  #app;
  #status = h("p.note", { role: "status" }, "Waiting");
  #progress = h("progress", { value: 0, "aria-label": "Progress" });
  #body = h("div");

  constructor(app, name) {
    this.#app = app;
    this.element = h("section.panel.report", h("h2", name), this.#status, this.#progress, this.#body);
  }

  /** Resolves once the file has gone, or has failed to. `action` is offered if the import succeeds. */
  send(file, options, action) {
    const sending = {
      secret: this.#app.key.read(),
      key: newId(),
      onProgress: (share) => (this.#progress.value = share),
    };
    return this.#try(async () => {
      this.#status.textContent = "Uploading";
      this.follow(await upload(file, options, sending), action);
    });
  }

  follow(job, action) {
    this.#try(async () => {
      while (!job.finished_at) {
        this.#status.textContent = job.status === "queued" ? "Waiting its turn" : "Importing";
        this.#progress.value = job.progress;
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
        if (!this.element.isConnected) return;
        job = await this.#app.call("GET", path`imports/${job.id}`);
      }
      fill(this.#body, await outcome(this.#app, job), !job.error && action);
      const verdict = job.error ? "Failed" : job.dry_run ? "Dry run: nothing was changed" : "Imported";
      this.#status.textContent = facts(verdict, job.format, new Date(job.finished_at).toLocaleString());
      this.#progress.hidden = true;
    });
  }

  /** An import goes on beside whatever else the operator does, so its failures stay on its own card. */
  async #try(work) {
    fill(this.#body);
    this.#progress.hidden = false;
    try {
      await work();
    } catch (error) {
      const mayPass = !(error.status >= 400 && error.status < 500);
      this.#status.textContent = "Stopped";
      this.#progress.hidden = true;
      fill(
        this.#body,
        h("p.caution", { role: "alert" }, error.message),
        mayPass && button(".small", () => this.#try(work), "Try again"),
      );
    }
  }
}

async function outcome(app, job) {
  const route = path`imports/${job.id}/rows`;
  const counted = [...Object.entries(ALWAYS), ...Object.entries(IF_ANY).filter(([name]) => job.counts[name])];
  const unused = Object.entries(job.unused_columns).map(([name, rows]) => `${name} (${rows})`);
  const draw = (each) =>
    row(facts(each.file, each.line), each.title ?? each.id, each.outcome, facts(each.problem, each.warning));
  const columns = table(`Problems in ${job.name}`, "Line", "Recipe", "Outcome", "Problem");
  const problems = await paged(app, route, { only: "problems", limit: 20 }, { ...columns, draw, empty: () => null });
  return [
    job.error && h("p.caution", job.error),
    Object.values(job.counts).some(Boolean) &&
      figures(Object.fromEntries(counted.map(([name, label]) => [label, job.counts[name]]))),
    job.notes.map(createReportNote),
    unused.length && h("p.note", `Columns that were kept as notes, with how many rows fill each: ${unused.join(", ")}.`),
    columns.body.firstChild && problems,
  ];
}
