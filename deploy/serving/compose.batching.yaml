# Joins requests into batches. All requests of a batch fail if one does, or if their shapes differ,
# so use it only where you control every client:
# docker compose -f compose.yaml -f compose.batching.yaml up gpu
services:
  cpu: &batching
    command:
      - --enable_batching=true
      - --batching_parameters_file=/config/batching.config
    volumes:
      - ./batching.config:/config/batching.config:ro
  gpu: *batching
