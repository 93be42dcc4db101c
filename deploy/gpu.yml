# Gives the embedding service a GPU: docker compose -f docker-compose.yml -f deploy/gpu.yml up -d
# The host needs NVIDIA's driver and container toolkit.
services:
  embedding:
    environment:
      PLATECLICK_ENCODER_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
