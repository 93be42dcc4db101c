"""The default SigLIP 2 model with its real weights, compared with transformers' own pipeline."""

from io import BytesIO

import pytest
import torch
from huggingface_hub import snapshot_download
from PIL import Image, ImageDraw
from transformers import AutoProcessor, SiglipModel

from plateclick_common.settings import DEFAULT_MODEL, DEFAULT_MODEL_REVISION, Settings
from plateclick_common.vectors import l2_normalize
from plateclick_embedding.models.loading import load_encoder
from tests.support.fake_encoder import create_text_page_image
from tests.support.models import DEVICES
from tests.support.samples import create_photo, encode_image


@pytest.fixture(scope="module")
def model_directory():
    try:
        return snapshot_download(DEFAULT_MODEL, revision=DEFAULT_MODEL_REVISION)
    except OSError as error:
        pytest.skip(f"The default model cannot be downloaded from huggingface.co: {error}")


@pytest.fixture(scope="module", params=DEVICES)
def encoder(model_directory, request):
    return load_encoder(Settings(encoder_device=request.param))


def create_pizza_image():
    image = Image.new("RGB", (1200, 1200), "#8a5a2b")
    draw = ImageDraw.Draw(image)
    for radius, color in ((540, "#d9a04f"), (470, "#c8381c"), (440, "#f6d473")):
        draw.circle((600, 600), radius, color)
    for x, y in [(420, 380), (720, 330), (880, 580), (600, 600), (330, 660), (520, 870), (780, 820)]:
        draw.circle((x, y), 75, "#b3261e")
        draw.ellipse((x + 80, y - 100, x + 140, y - 65), "#2f7d32")
    for endpoints in [(60, 600, 1140, 600), (330, 132, 870, 1068), (870, 132, 330, 1068)]:
        draw.line(endpoints, "#a86a28", 6)
    return encode_image(image)


def create_logo_image():
    image = Image.new("RGB", (400, 300), "white")
    draw = ImageDraw.Draw(image)
    draw.regular_polygon((200, 110, 60), 6, fill="teal")
    draw.text((200, 220), "Luigi's Kitchen", "black", font_size=40, anchor="mm")
    return encode_image(image)


def test_vectors_match_the_stock_pipeline(model_directory, encoder):
    texts = ["Crème Brûlée. French. cream, egg", "Ramen 🍜  " * 40]
    photos = [create_pizza_image(), create_logo_image()]
    inputs = AutoProcessor.from_pretrained(model_directory)(
        text=[text.lower() for text in texts],
        images=[Image.open(BytesIO(photo)) for photo in photos],
        padding="max_length",
        max_length=64,
        truncation=True,
        return_tensors="pt",
    )
    with torch.inference_mode():
        expected = SiglipModel.from_pretrained(model_directory)(**inputs)
    assert (l2_normalize(encoder.embed_texts(texts)) * expected.text_embeds.numpy()).sum(axis=1).min() > 0.995
    assert (l2_normalize(encoder.embed_photos(photos)) * expected.image_embeds.numpy()).sum(axis=1).min() > 0.99


def test_logo_text_and_blank_images_are_not_classified_as_food(encoder):
    photos = [create_pizza_image(), create_logo_image(), create_text_page_image(), create_photo("white")]
    _, food_labels = encoder.embed_and_classify_photos(photos)
    assert food_labels == [True, False, False, False]
