# This image runs "vehicle-demo serve" as a game server. See docs/hosting.md.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /vehicle-demo ./cmd/vehicle-demo

FROM scratch
COPY --from=build /vehicle-demo /vehicle-demo
USER 65532:65532
EXPOSE 7777/udp 7777/tcp
ENTRYPOINT ["/vehicle-demo"]
# "docker stop" kills after 10 s. The drain and the 2 s that rooms then have to close must end before that.
CMD ["serve", "--listen", ":7777", "--http", ":7777", "--key", "/run/secrets/slipstream/key", "--drain", "5s"]
