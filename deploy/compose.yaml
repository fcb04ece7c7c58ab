# From this directory:  SANDBOX_TOKEN=$(openssl rand -hex 32) docker compose up
services:
  sandbox:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # Four runs of 128 MiB, their workers, the spares and the host fit in mem_limit.
    command: [serve, --http, "0.0.0.0:8080", --max-concurrent, "4", --max-memory, 512MiB, --drain-timeout, 20s]
    environment:
      SANDBOX_TOKEN: ${SANDBOX_TOKEN:?set it to a long random string}
    ports: ["127.0.0.1:8080:8080"]
    user: "65532:65532"
    read_only: true
    cap_drop: [ALL]
    security_opt:
      - no-new-privileges:true
      - seccomp=./seccomp.json
    mem_limit: 1g
    memswap_limit: 1g
    cpus: 2
    pids_limit: 256 # threads count; a worker has about five
    stop_grace_period: 30s
    restart: unless-stopped
