// Takes files, dropped or chosen, and lists the latest imports.

import { button, fill, h } from "../parts/dom.js";
import { createCodeSchemeField } from "./code-scheme.js";
import { header } from "./layout.js";
import { Report } from "./report.js";

const RECENT = 5;
const FORMATS = "A spreadsheet, JSON, a recipe app’s export, a saved web page, photos, or a zip of these";

function optionsForm(codeSchemeField) {
  const text = (label, name, placeholder) => h("label", label, h("input", { type: "text", name, placeholder }));
  const tick = (label, name) => h("label.switch", h("input", { type: "checkbox", name }), label);
  const choice = (label, name, ...values) =>
    h(
      "label",
      label,
      h(
        "select",
        { name },
        ["", ...values].map((value) => h("option", { value }, value || "from the file")),
      ),
    );
  return h(
    "form",
    { onsubmit: (event) => event.preventDefault() },
    h(
      "div.options",
      text("Put the dishes on a menu", "menu", "None"),
      tick("Take other dishes off that menu", "prune"),
      tick("Dry run: only report", "dry_run"),
    ),
    codeSchemeField,
    h(
      "details",
      h("summary", "If the file is misread"),
      h(
        "div.options",
        text("Columns", "map", "title=Dish; id=Code"),
        text("Encoding", "encoding", "windows-1252"),
        choice("Decimals", "decimal", "point", "comma"),
        choice("Dates", "dates", "day-first", "month-first"),
      ),
    ),
  );
}

export async function importSection(app) {
  const codeSchemeField = await createCodeSchemeField();
  const [settings, reports, complaint] = [optionsForm(codeSchemeField), h("div.reports"), h("div", { role: "alert" })];
  const complain = (text) => fill(complaint, text && h("p.caution", text));

  async function send(files, options) {
    const added = files.map((file) => new Report(app, file.name));
    reports.prepend(...added.map((report) => report.element));
    for (const [index, file] of files.entries()) {
      const forReal = button(".small.primary", () => send([file], { ...options, dry_run: false }), "Import it");
      await added[index].send(file, options, options.dry_run && forReal);
    }
  }

  function take(files) {
    const options = Object.fromEntries(new FormData(settings));
    if (options.prune && files.length > 1)
      return complain("Each file would take the others’ dishes off the menu. Put them in one zip.");
    complain("");
    send(files, { ...options, menu: options.menu.trim(), map: options.map.split(";").map((pair) => pair.trim()) });
  }

  function chosen({ target }) {
    take([...target.files]);
    target.value = ""; // so that the same file can be chosen again
  }

  function dragged(event) {
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type !== "drop") return;
    const hasFolder = [...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
    if (hasFolder) complain("Zip the folder, and drop the zip.");
    else take([...event.dataTransfer.files]);
  }

  const zone = h(
    "label.drop",
    { ondragover: dragged, ondragleave: dragged, ondrop: dragged },
    h("input.unseen", { type: "file", multiple: true, onchange: chosen }),
    h("strong", "Drop files here, or choose them"),
    h("span.note", FORMATS),
  );
  const { items } = await app.call("GET", "imports", { query: { limit: RECENT } });
  for (const job of items) {
    const report = new Report(app, job.name);
    reports.append(report.element);
    report.follow(job);
  }
  return [
    header("Import", "A recipe whose id is in the catalog is replaced. A bad row is reported, and the rest go in."),
    settings,
    zone,
    complaint,
    reports,
  ];
}
