package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/internal/testkit"
)

const htmlInjection = "<img/src=x/onerror=alert(1)>"

func TestPlayPageControlsInBrowser(t *testing.T) {
	b := openBrowser(t, startCommand[playResult](t, "play --listen 127.0.0.1:0 --cars 2 --ghosts --name "+htmlInjection).URL)
	b.waitForText("standings", "<img")
	require.Zero(t, evaluate[int](b, "document.images.length"), "the name must be escaped")
	b.setSlider("roundTrip", 200)
	b.setSlider("jitter", 0)
	b.setSlider("loss", 0)
	b.waitForText("measured", `^2\d\d ms`)
	require.Equal(t, "0", b.elementText("speed"))

	// measureResponseTicks holds the throttle until the car moves, and returns the input latency in ticks.
	measureResponseTicks := func() (ticks int) {
		b.setThrottleKey(true)
		b.waitForText("speed", `^[1-9]\d`)
		b.waitForText("response", "tick")
		b.setThrottleKey(false)
		must.Get(fmt.Sscan(b.elementText("response"), &ticks))
		return ticks
	}
	require.LessOrEqual(t, measureResponseTicks(), 3)

	b.click("seat")
	b.waitForText("notice", "not in a seat")
	b.waitForText("speed", "^0$")
	b.click("prediction")
	b.waitForText("response", "–")
	b.click("seat")
	b.waitForText("notice", "^$")
	require.GreaterOrEqual(t, measureResponseTicks(), 12, "without prediction the input latency is at least the round trip")

	b.click("prediction")
	b.waitForText("response", "–")
	b.setThrottleKey(true)
	b.waitForText("response", "tick")
	b.click("cut")
	b.waitForText("notice", "the server is braking your car. It has it at 0 km/h")
	require.NotEqual(t, "0", b.elementText("speed"), "the client still predicts full throttle")
	b.setThrottleKey(false)
	b.click("cut")
	b.waitForText("notice", "^$")

	for _, id := range []string{"outlines", "smoothing", "shove"} {
		b.click(id)
	}
	b.waitForText("corrections", `yours (0\.\d?[1-9]|[1-9])`)
	b.click("stall")
}

func TestPlayJoinsServerAndReadsGamepad(t *testing.T) {
	testkit.Home(t)
	server := startCommand[serveResult](t, "serve --listen 127.0.0.1:0 --http 127.0.0.1:0 --open-world --cars 9 --vehicle craft --drain 0s")
	b := openBrowser(t, startCommand[playResult](t, "play --listen 127.0.0.1:0 --server "+server.Address).URL)
	b.waitForText("notice", "^$")
	require.True(t, evaluate[bool](b, "document.getElementById('stall').disabled"))
	evaluate[bool](b, "!!(navigator.getGamepads = () => [{connected: true, axes: [0], buttons: {7: {value: 1}}}])")
	b.waitForText("speed", `^[1-9]\d`)
}

func TestPlayRejectsCrossOriginWebSocket(t *testing.T) {
	url := startCommand[playResult](t, "play --listen 127.0.0.1:0 --cars 1").URL
	port := strings.Trim(url[strings.LastIndex(url, ":"):], "/")
	for _, c := range []struct {
		host, origin string
		status       int
	}{
		{"", url, http.StatusSwitchingProtocols}, {"", "http://example.test", http.StatusForbidden},
		{"example.test" + port, "http://example.test" + port, http.StatusForbidden},
	} {
		socket, response, err := websocket.Dial(t.Context(), url+"drive", &websocket.DialOptions{Host: c.host, HTTPHeader: http.Header{"Origin": {c.origin}}})
		require.Equal(t, c.status, response.StatusCode)
		if err == nil {
			require.NoError(t, socket.CloseNow())
		}
	}
}

func TestReportIsSelfContainedAndEscapesText(t *testing.T) {
	t.Chdir(t.TempDir())
	const name = "<script>alert(1)"
	if os.WriteFile(name, []byte("base = 'van'"), 0o600) != nil {
		t.Skip("the file system does not allow this file name")
	}
	captureOutput(t, "load --clients 1 --cars 2 --open-world --duration 2s --report load.html")
	captureOutput(t, "race --cars 4 --duration 8s --stall 1s --report race.html --vehicle "+name)
	for _, file := range []string{"load.html", "race.html"} {
		require.NotRegexp(t, `<script|src=|href=|url\(|NaN|ZgotmplZ`, string(must.Get(os.ReadFile(file))))
	}
	b := openBrowser(t, "file://"+filepath.ToSlash(must.Get(filepath.Abs("race.html"))))
	require.Contains(t, evaluate[string](b, "document.body.innerText"), name)
	require.Equal(t, 4, evaluate[int](b, "document.querySelectorAll('.map .own').length"), "expected one correction per player, caused by the stall")
}
