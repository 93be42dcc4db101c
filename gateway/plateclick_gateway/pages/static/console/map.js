// The catalog's picture map. It needs the key, so an <img> cannot load it by its address.

import { h } from "../parts/dom.js";
import { header } from "./layout.js";

const PATIENCE_MS = 120_000;
let address;

export async function mapSection({ call }) {
  const title = header("Picture map", "Dishes that look alike to the encoder lie together.");
  const { recipes, waiting } = await call("GET", "catalog");
  if (recipes <= waiting) return [title, h("p.empty", "No dish is ready to be mapped.")];
  const picture = await call("GET", "catalog/map", { timeout: PATIENCE_MS });
  URL.revokeObjectURL(address);
  address = URL.createObjectURL(picture);
  const image = h("img.map", { src: address, alt: "The catalog’s pictures, laid out by likeness" });
  return [title, image, h("a", { href: address, download: "catalog-map.jpg" }, "Download it at full size")];
}
