package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
	"github.com/slipstream/slipstream/transport"
	"github.com/slipstream/slipstream/transport/join"
)

// startCommand runs a command that prints one JSON object and then serves, until the test ends.
func startCommand[T any](t *testing.T, command string) (result T) {
	ctx, stop := context.WithCancel(context.Background())
	reader, writer := io.Pipe()
	done := make(chan error, 1)
	go func() {
		err := run(ctx, strings.Fields(command+" --json"), writer, io.Discard)
		writer.CloseWithError(err)
		done <- err
	}()
	t.Cleanup(func() { stop(); require.NoError(t, <-done) })
	require.NoError(t, json.NewDecoder(reader).Decode(&result))
	return result
}

func fetchBody(t *testing.T, url string) string {
	response := must.Get(http.Get(url))
	defer response.Body.Close() //nolint:errcheck // The body is read-only.
	require.Equal(t, http.StatusOK, response.StatusCode)
	return string(must.Get(io.ReadAll(response.Body)))
}

func TestLoadStartsLoopbackServer(t *testing.T) {
	object := captureJSON(t, "load --clients 3 --per-room 2 --cars 2 --duration 3s --max-divergences 0 --max-failures 0")
	require.JSONEq(t, "3", string(object["clients_connected"]))
	for key := range strings.FieldsSeq("simd ticks_late_share inputs_missed inputs_missed_share input_wait_ticks corrections divergences " +
		"own_error_p99_m rival_error_p99_m skipped_ticks kbps_down kbps_up packet_max_bytes in_view_mean server_tick_p99_us client_frame_p99_us") {
		require.Contains(t, object, key)
	}
}

func TestServeOnLoopbackNeedsNoKey(t *testing.T) {
	testkit.Home(t)
	server := startCommand[serveResult](t, "serve --listen 127.0.0.1:0 --http 127.0.0.1:0 --rooms 1 --cars 2")
	err := runCommand(t, "load --clients 2 --per-room 1 --duration 3s --max-tick-p99 1ns --server "+server.Address)
	require.ErrorIs(t, err, errThreshold)
	require.Regexp(t, "1 clients connected, expected at least 2; the p99 tick time is", err.Error())
	require.Equal(t, "ok\n", fetchBody(t, "http://"+server.HTTP+"/healthz"))
	require.Regexp(t, `slipstream_disconnects_total\{reason="(host_full|no_such_room)"\} [1-9]`, fetchBody(t, "http://"+server.HTTP+"/metrics"))
}

func TestServeAcceptsOnlyTokensSignedWithItsKey(t *testing.T) {
	testkit.Home(t)
	t.Chdir(t.TempDir())
	keyResult := captureJSON(t, "key my.key")
	require.ErrorContains(t, runCommand(t, "key my.key"), "exists")
	server := startCommand[serveResult](t, "serve --listen 127.0.0.1:0 --http 127.0.0.1:0 --cars 2 --key my.key")
	require.JSONEq(t, `"`+server.Fingerprint+`"`, string(keyResult["fingerprint"]))

	dial := func(flags string) (*join.Conn, error) {
		signedToken := strings.TrimSpace(captureOutput(t, "token --player ann --room 2 "+flags))
		return join.Dial(t.Context(), join.Settings{Address: server.Address, Room: "2", Token: signedToken, Fingerprint: server.Fingerprint})
	}
	_, err := dial("")
	require.ErrorContains(t, err, transport.BadToken.String())
	conn := must.Get(dial("--key my.key"))
	defer conn.Close()
	require.Equal(t, "ann", conn.Name())
}

func TestDrainEndsBeforeContainerIsKilled(t *testing.T) {
	const dockerStopTimeout, shutdownMargin = 10 * time.Second, 3 * time.Second
	findSeconds := func(path, pattern string) time.Duration {
		match := regexp.MustCompile(pattern).FindSubmatch(must.Get(os.ReadFile(path)))
		require.NotNil(t, match, "%s does not match %s", path, pattern)
		return must.Get(time.ParseDuration(string(match[1]) + "s"))
	}
	drainFlag, _ := reflect.TypeFor[serveCommand]().FieldByName("Drain")
	require.Less(t, must.Get(time.ParseDuration(drainFlag.Tag.Get("default")))+shutdownMargin, dockerStopTimeout)
	require.Less(t, findSeconds("../../Dockerfile", `"--drain", "(\d+)s"`)+shutdownMargin, dockerStopTimeout)
	const fleet = "../../deploy/fleet.yaml"
	require.Less(t, findSeconds(fleet, `--drain, (\d+)s`)+shutdownMargin, findSeconds(fleet, `terminationGracePeriodSeconds: (\d+)`))
}
