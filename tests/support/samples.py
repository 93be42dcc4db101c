"""Sample recipes and photos."""

import json
from io import BytesIO
from itertools import product

from PIL import Image

MAINS = ["beef", "chicken", "tofu", "salmon", "lentil", "chocolate"]
STYLES = ["curry", "pie", "salad", "stew", "wrap", "soup", "roast", "bowl", "bake", "skewers", "tacos", "noodles"]


def build_recipes(count=72):
    recipes = [
        {
            "id": f"{main}-{style}",
            "title": f"{main.title()} {style}",
            "ingredients": [f"200 g {main}", "1 onion"],
            "course": "Dessert" if main == "chocolate" else "main",
            "menus": ["lunch"] if style in STYLES[:3] else [],
        }
        for style, main in product(STYLES, MAINS)
    ]
    return recipes[:count]


def encode_image(image, image_format="JPEG", **options):
    buffer = BytesIO()
    image.save(buffer, image_format, **options)
    return buffer.getvalue()


def create_photo(color="red", size=(64, 48), image_format="JPEG"):
    return encode_image(Image.new("RGB", size, color), image_format)


def write_jsonl(path, rows):
    path.write_text("".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows), "utf-8")
    return path
