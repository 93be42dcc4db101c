"""Throughput of the encoder from JPEG bytes and titles to vectors, compared with stock transformers.

It imports only `plateclick_embedding.inference`, runs on Python 3.12, and needs no model hub:

    PYTHONPATH=services/embedding python benchmarks/inference.py PHOTO_DIRECTORY
"""

import string
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from io import BytesIO
from itertools import cycle, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple

import numpy as np
import torch
import typer
from PIL import Image
from tokenizers import Tokenizer, models
from transformers import (
    AutoImageProcessor,
    AutoTokenizer,
    PreTrainedTokenizerFast,
    SiglipConfig,
    SiglipImageProcessor,
    SiglipModel,
)

from plateclick_embedding.inference.batching import select_device, split_into_batches
from plateclick_embedding.inference.siglip import SiglipEncoder, silence_transformers

STOCK_BATCH_SIZE = 64
MAX_STOCK_INPUTS = 256
COMPILED_BATCH_SIZE = 128
LARGE_PHOTO_COUNT = 64
MOSAIC_SIDE = 3
TILE_SIZE = (533, 400)
LARGE_PHOTO_SIZE = (1600, 1200)
EmbedFunction = Callable[[Sequence], np.ndarray]


class Measurement(NamedTuple):
    vectors: torch.Tensor
    inputs_per_second: float
    cpu_ms_per_input: float


def write_random_model(directory: str) -> str:
    """Write a model with the default encoder's architecture, random weights and a character vocabulary."""
    torch.manual_seed(0)
    SiglipModel(SiglipConfig()).save_pretrained(directory)
    SiglipImageProcessor(resample=Image.Resampling.BILINEAR).save_pretrained(directory)
    vocabulary = {token: index for index, token in enumerate(["<pad>", *string.printable])}
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer(models.BPE(vocabulary, [])), pad_token="<pad>")
    tokenizer.save_pretrained(directory)
    return directory


def encode_jpeg(image: Image.Image) -> bytes:
    """Encode `image` with the options of a stored photo."""
    buffer = BytesIO()
    image.save(buffer, "JPEG", quality=90, optimize=True)
    return buffer.getvalue()


def create_large_photo(images: Sequence[Image.Image], seed: int) -> bytes:
    """Return a mosaic of random `images`, which has more detail to decode than one enlarged image."""
    rng = np.random.default_rng(seed)
    mosaic = Image.new("RGB", LARGE_PHOTO_SIZE)
    for column, row in product(range(MOSAIC_SIDE), repeat=2):
        tile = images[rng.integers(len(images))].resize(TILE_SIZE)
        mosaic.paste(tile, (column * tile.width, row * tile.height))
    return encode_jpeg(mosaic)


def measure(embed: EmbedFunction, inputs: Sequence, request_size: int, run_count: int) -> Measurement:
    """Embed `inputs` in consecutive calls of `request_size`, and return the median of `run_count` runs."""
    requests = split_into_batches(inputs, request_size)
    embed(requests[0])
    durations = []
    for _ in range(run_count):
        start_time = time.perf_counter()
        start_cpu_time = time.process_time()
        vectors = np.concatenate([embed(request) for request in requests])
        durations.append((time.perf_counter() - start_time, time.process_time() - start_cpu_time))
    seconds, cpu_seconds = np.median(durations, axis=0) / len(inputs)
    return Measurement(torch.from_numpy(vectors), 1 / seconds, cpu_seconds * 1000)


class StockPipeline:
    """transformers' processors and float32 model, as their documentation uses them."""

    def __init__(self, model: str, device: torch.device) -> None:
        self._image_processor = AutoImageProcessor.from_pretrained(model)
        self._tokenizer = AutoTokenizer.from_pretrained(model)
        self.model = SiglipModel.from_pretrained(model).to(device)

    def preprocess_photos(self, photos: Sequence[bytes]) -> torch.Tensor:
        images = [Image.open(BytesIO(photo)).convert("RGB") for photo in photos]
        return self._image_processor(images=images, return_tensors="pt").pixel_values.to(self.model.device)

    @torch.inference_mode()
    def embed_photos(self, photos: Sequence[bytes]) -> np.ndarray:
        return self.model.get_image_features(self.preprocess_photos(photos)).pooler_output.cpu().numpy()

    @torch.inference_mode()
    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        options = {"padding": "max_length", "max_length": 64, "truncation": True, "return_tensors": "pt"}
        token_ids = self._tokenizer([text.lower() for text in texts], **options).input_ids.to(self.model.device)
        return self.model.get_text_features(token_ids).pooler_output.cpu().numpy()


def measure_compiled_model(model: str, device: torch.device, photos: Sequence[bytes], run_count: int) -> float:
    """Return the photos per second of the float16 model under torch.compile, on tensors that are on the device."""
    stock = StockPipeline(model, device)
    vision_model = torch.compile(stock.model.half().vision_model, dynamic=False)
    batch_count = max(1, len(photos) // COMPILED_BATCH_SIZE)
    pixel_values = stock.preprocess_photos(photos[:COMPILED_BATCH_SIZE]).half().repeat(batch_count, 1, 1, 1)

    @torch.inference_mode()
    def embed(tensors: torch.Tensor) -> np.ndarray:
        outputs = [vision_model(batch).pooler_output for batch in tensors.split(COMPILED_BATCH_SIZE)]
        return torch.cat(outputs).float().cpu().numpy()

    return measure(embed, pixel_values, len(pixel_values), run_count).inputs_per_second


def measure_search_latency(search: Callable[[], object], run_import: Callable[[], object]) -> str:
    """Time calls of `search`, first alone and then while another thread repeats `run_import`."""

    def time_searches() -> str:
        durations = []
        for _ in range(50):
            time.sleep(0.01)
            start_time = time.perf_counter()
            search()
            durations.append((time.perf_counter() - start_time) * 1000)
        return f"median {np.median(durations):.1f} ms, max {max(durations):.1f} ms"

    idle_summary = time_searches()
    with ThreadPoolExecutor(1) as executor:
        busy_summary = executor.submit(time_searches)
        while not busy_summary.done():
            run_import()
    return f"idle: {idle_summary}; during an import: {busy_summary.result()}"


def main(
    photo_directory: Annotated[Path, typer.Argument(help="Small JPEG files. Their names are the texts to embed.")],
    model: Annotated[str | None, typer.Option(help="A SigLIP model. Default: random weights.")] = None,
    device_name: Annotated[str, typer.Option("--device")] = "auto",
    input_count: Annotated[int, typer.Option("--inputs", help="Inputs in a run. Use about 64 on a CPU.")] = 4096,
    request_sizes: Annotated[list[int], typer.Option("--request-size", help="Inputs in a call.")] = (32, 256, 1024),
    run_count: Annotated[int, typer.Option("--runs")] = 3,
    compiled: Annotated[bool, typer.Option(help="Also time the compiled float16 model on ready tensors.")] = False,
) -> None:
    silence_transformers()
    device = select_device(device_name)
    paths = sorted(photo_directory.glob("*.jpg"))[:input_count]
    images = [Image.open(path).convert("RGB") for path in paths]
    small_photos = [encode_jpeg(image) for image in images]
    large_photos = [create_large_photo(images, seed) for seed in range(min(LARGE_PHOTO_COUNT, input_count))]

    def repeat_inputs(inputs: Sequence) -> list:
        return list(islice(cycle(inputs), input_count))

    with TemporaryDirectory() as model_directory:
        model = model or write_random_model(model_directory)
        start_time = time.perf_counter()
        encoder = SiglipEncoder(model, "main", device)
        print(f"{device}, {encoder.precision}, loaded in {time.perf_counter() - start_time:.1f} s")
        stock = StockPipeline(model, device)
        compiled_rate = compiled and measure_compiled_model(model, device, repeat_inputs(small_photos), run_count)

    if compiled_rate:
        print(f"compiled float16 model on ready tensors: {compiled_rate:.1f}/s")
    for name, inputs, embed, embed_stock in (
        ("small photos", repeat_inputs(small_photos), encoder.embed_photos, stock.embed_photos),
        ("large photos", repeat_inputs(large_photos), encoder.embed_photos, stock.embed_photos),
        ("texts", repeat_inputs([path.stem for path in paths]), encoder.embed_texts, stock.embed_texts),
    ):
        baseline = measure(embed_stock, inputs[:MAX_STOCK_INPUTS], STOCK_BATCH_SIZE, run_count)
        print(f"{name}, stock: {baseline.inputs_per_second:.1f}/s, CPU time {baseline.cpu_ms_per_input:.2f} ms")
        for request_size in request_sizes:
            vectors, rate, cpu_ms = measure(embed, inputs, request_size, run_count)
            cosines = torch.cosine_similarity(vectors[:MAX_STOCK_INPUTS], baseline.vectors)
            share = f", {rate / compiled_rate:.0%} of compiled" if compiled_rate and name != "texts" else ""
            print(
                f"{name}, {request_size} per request: {rate:.1f}/s, {rate / baseline.inputs_per_second:.1f}× stock"
                f"{share}, CPU time {cpu_ms:.2f} ms, cosine mean {cosines.mean():.6f}, min {cosines.min():.6f}"
            )

    run_import = partial(encoder.embed_photos, repeat_inputs(small_photos)[: max(request_sizes)])
    print("text search,", measure_search_latency(partial(encoder.embed_texts, ["warm soup"]), run_import))
    print("photo search,", measure_search_latency(partial(encoder.embed_photos, large_photos[:1]), run_import))


if __name__ == "__main__":
    typer.run(main)
