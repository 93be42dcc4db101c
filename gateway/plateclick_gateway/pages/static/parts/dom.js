// Builds elements. A string only ever becomes a text node, so nothing from a catalog or a user is read as markup.

const ICONS = {
  undo: "M9 14 4 9l5-5M4 9h10a6 6 0 0 1 0 12h-3",
  close: "m6 6 12 12M18 6 6 18",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.5 15.5 20 20",
  swap: "M4 8h15m-4-4 4 4-4 4M20 16H5m4-4-4 4 4 4",
  cooked: "M3 11h18M5 11v6a3 3 0 0 0 3 3h8a3 3 0 0 0 3-3v-6M9 7V4m6 3V4",
  liked: "M12 20c-5.5-3.8-8.5-6.7-8.5-10.4A4.6 4.6 0 0 1 12 7.2a4.6 4.6 0 0 1 8.5 2.4c0 3.7-3 6.6-8.5 10.4z",
  disliked: "M12 4a8 8 0 1 0 0 16 8 8 0 0 0 0-16zM6.5 6.5l11 11",
};

const present = (children) => children.flat(Infinity).filter(Boolean);

/**
 * `h("button.quiet", { onclick, "aria-label": "Close" }, "×")`. The attributes are optional, and `vars` among them
 * sets CSS custom properties. Children that are false, null, zero or empty are left out.
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  const { vars = {}, ...attributes } = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) element.classList.add(...classes);
  for (const [name, value] of Object.entries(vars)) element.style.setProperty(`--${name}`, value);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(rest));
  return element;
}

export const fill = (element, ...children) => element.replaceChildren(...present(children));
export const button = (classes, onclick, ...label) => h(`button.button${classes}`, { type: "button", onclick }, label);
export const heading = (...text) => h("h1", { tabindex: -1 }, text);
export const brand = (name) => h("p.brand", h("span.logo"), name);

export function form(classes, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  return h(`form${classes}`, { onsubmit }, children);
}

/** A checkbox or a radio button that looks like a pill. */
export const chip = (label, attributes) =>
  h("label.chip", h("input", { type: "checkbox", ...attributes }), h("span", label));
export const chips = (legend, ...children) => h("fieldset", h("legend", legend), h("div.chips", children));
export const tickedIn = (element) => [...element.querySelectorAll("input:checked")].map((input) => input.value);

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

export function searchForm(label, submit) {
  const input = h("input", { type: "search", maxlength: 200, placeholder: label, "aria-label": label });
  const search = () => submit(input.value.trim());
  input.addEventListener("input", () => input.value || search());
  const element = form(".search", search, input, h("button.button.round", { "aria-label": label }, icon("search")));
  element.role = "search";
  return element;
}
