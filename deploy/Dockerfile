# From the root of the repository:  docker build -f deploy/Dockerfile -t sandbox .
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w" -o /sandbox ./cmd/sandbox

# No shell and no C library: only the command, and the roots that fetch trusts.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /sandbox /sandbox
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/sandbox"]
CMD ["serve", "--http", "0.0.0.0:8080"]
