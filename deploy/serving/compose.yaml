# docker compose up cpu, or docker compose up gpu. The versions are in ./models/fdtn.
# Batching stays off, so that no client can make the request of another one fail.
services:
  cpu: &server
    image: tensorflow/serving:2.20.0
    profiles: [cpu]
    environment:
      MODEL_NAME: fdtn
    ports: # The server has no authentication, so only this machine may reach it.
      - 127.0.0.1:8500:8500 # gRPC
      - 127.0.0.1:8501:8501 # REST
    volumes:
      - ./models/fdtn:/models/fdtn:ro
  gpu:
    <<: *server
    image: tensorflow/serving:2.20.0-gpu
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
