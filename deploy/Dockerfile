# Two images: `embedding`, which includes torch, and `app`, for all other services.
FROM python:3.15-slim AS base
ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1
RUN useradd --uid 10001 --create-home plateclick && install -d -o plateclick -m 0700 /data /cache

# Dependencies are installed before the source is copied, so that a source change reuses their cached layer.
FROM base AS app-libraries
WORKDIR /source
COPY pyproject.toml constraints.txt ./
COPY deploy/environment.py deploy/
RUN python deploy/environment.py app /opt/venv

FROM app-libraries AS embedding-libraries
RUN python deploy/environment.py embedding /opt/venv

FROM app-libraries AS wheel
COPY . .
RUN pip wheel --no-deps --wheel-dir /wheel .

FROM embedding-libraries AS embedding
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install --no-deps /wheel/plateclick-*.whl
USER 10001
WORKDIR /home/plateclick

FROM app-libraries AS app
RUN --mount=from=wheel,source=/wheel,target=/wheel pip install --no-deps /wheel/plateclick-*.whl
USER 10001
WORKDIR /home/plateclick
