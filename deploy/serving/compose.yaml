# docker compose up cpu, or docker compose up gpu. The versions are in ./models/fdtn.
services:
  cpu: &server
    image: tensorflow/serving:2.20.0
    profiles: [cpu]
    environment:
      MODEL_NAME: fdtn
    command:
      - --enable_batching=true
      - --batching_parameters_file=/config/batching.config
    ports: # The server has no authentication, so only this machine may reach it.
      - 127.0.0.1:8500:8500 # gRPC
      - 127.0.0.1:8501:8501 # REST
    volumes:
      - ./models/fdtn:/models/fdtn:ro
      - ./batching.config:/config/batching.config:ro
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
