// The import form's field for the allergen code scheme, and the report's request for one.

import { button, h } from "../parts/dom.js";
import { request } from "../parts/http.js";

const OPTION_NAME = "allergen_codes";
const SELECT_ID = "code-scheme";
const SCHEME_REQUEST_PATTERN = /allergen[_-]codes/;
const SCHEME_LABELS = {
  eu: "EU: numbers, gluten first",
  uk: "UK: numbers, celery first",
  at: "Austria: capital letters",
  de: "Germany: small letters",
  none: "They are not allergen codes",
};

/** Returns the sentence that lets an operator compare `legend`, such as "1=gluten, 2=none", with their menu. */
function describeLegend(legend) {
  if (!legend) return "Numbers and letters in parentheses will be ignored.";
  const { ignored, allergens } = Object.groupBy(legend.split(", "), (entry) =>
    entry.endsWith("=none") ? "ignored" : "allergens",
  );
  const ignoredCodes = ignored?.map((entry) => entry.split("=")[0]);
  const ignoredSentence = ignoredCodes ? ` These are ignored: ${ignoredCodes.join(", ")}.` : "";
  return `Check that your menu agrees: ${allergens.join(", ")}.${ignoredSentence}`;
}

/** Resolves to the form controls for the import option `allergen_codes`. */
export async function createCodeSchemeField() {
  const legendsByScheme = await request("GET", "console/code-schemes");
  const customOption = h("option", { value: "" }, "My own legend");
  const select = h(
    "select",
    { id: SELECT_ID, name: OPTION_NAME, "aria-describedby": "code-scheme-help", onchange: updateControls },
    h("option", { value: "" }, "From the file’s legend"),
    Object.keys(legendsByScheme).map((scheme) => h("option", { value: scheme }, SCHEME_LABELS[scheme] ?? scheme)),
    customOption,
  );
  // While it is enabled, this input's value replaces that of the select, because it comes later in the form.
  const legendInput = h("input", { type: "text", name: OPTION_NAME, placeholder: "1=gluten, 7=milk" });
  const legendLabel = h("label", "Legend", legendInput);
  const help = h("p.note", { id: "code-scheme-help", "aria-live": "polite" });

  function updateControls() {
    legendInput.disabled = legendLabel.hidden = !customOption.selected;
    help.textContent = select.value
      ? describeLegend(legendsByScheme[select.value])
      : "What codes such as “(1,7)” or “A,C,G” mean. Set this before you drop the file.";
  }

  updateControls();
  return h("div.code-scheme", h("div.options", h("label", "Allergen codes", select), legendLabel), help);
}

function focusSchemeSelect() {
  const select = document.getElementById(SELECT_ID);
  select.focus({ preventScroll: true });
  select.scrollIntoView({ block: "center" });
}

/** Returns the element for one of an import's `notes`. A request for a scheme gets a button that focuses the field. */
export function createReportNote(note) {
  if (!SCHEME_REQUEST_PATTERN.test(note)) return h("p.note", note);
  return h(
    "div.callout",
    { role: "note" },
    h("p.caution", note),
    h("p.note", "Choose what the codes mean, and then drop the file again."),
    button(".small", focusSchemeSelect, "Choose the code scheme"),
  );
}
