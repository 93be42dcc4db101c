import { h } from "./dom.js";
import { STRINGS } from "./strings.js";

/** Returns `t(key, values)`. A string has {placeholders}, or is a function of the values. */
export function wording(replacements = {}) {
  const strings = { ...STRINGS, ...replacements };
  for (const key of Object.keys(strings)) {
    if (!(key in STRINGS) && !/^(name|reason)\./.test(key))
      console.warn(`<plateclick-quiz> has no string called "${key}".`);
  }

  function t(key, values = {}) {
    const string = strings[key];
    return typeof string === "function"
      ? string(values)
      : string.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
  }

  return Object.assign(t, {
    /** Of a diet, allergen, food, cuisine, trait, course or nutrient. */
    named: (name) => (`name.${name}` in strings ? t(`name.${name}`) : name),
    reason: (reason) => (`reason.${reason.code}` in strings ? t(`reason.${reason.code}`, reason) : reason.text),
    /** Words between *asterisks* are stressed. */
    stressed: (key) =>
      t(key)
        .split("*")
        .map((part, index) => (index % 2 ? h("em", part) : part)),
  });
}
