// What the browser remembers. Many block storage inside another site's frame, and then it lasts until a reload.

const unsaved = new Map();

/** `area` is "localStorage" or "sessionStorage". */
export function stored(area, name) {
  const key = `plateclick.${name}`;
  return {
    read() {
      try {
        return unsaved.has(key) ? unsaved.get(key) : JSON.parse(window[area].getItem(key));
      } catch {
        return null;
      }
    },
    /** Returns whether the value will outlast a reload. Null removes it. */
    write(value) {
      try {
        if (value) window[area].setItem(key, JSON.stringify(value));
        else window[area].removeItem(key);
        unsaved.delete(key);
        return true;
      } catch {
        unsaved.set(key, value);
        return false;
      }
    },
  };
}
