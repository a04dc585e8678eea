package main

import (
	"context"
	"fmt"
	"os/exec"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// browser is a tab of headless Chromium. Any error in its console fails the test.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func openBrowser(t *testing.T, url string) *browser {
	if testing.Short() {
		t.Skip("browser tests are skipped in short mode")
	}
	var path string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if executablePath, err := exec.LookPath(name); err == nil && path == "" {
			path = executablePath
		}
	}
	if path == "" {
		t.Skip("Chromium is not on PATH")
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.WindowSize(1280, 860),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WSURLReadTimeout(time.Minute))...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var consoleReader sync.WaitGroup
	t.Cleanup(func() { closeTab(); consoleReader.Wait(); stop() })
	messages := chromedp.Console(ctx)
	consoleReader.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			} else if message.Type == "error" || message.Type == chromedp.ConsoleException {
				t.Errorf("browser console error: %s", message.Text)
			}
		}
	})
	b := &browser{t, ctx}
	b.runActions(chromedp.Navigate(url))
	return b
}

func (b *browser) runActions(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, actions...))
}

func evaluate[T any](b *browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	require.NoError(b.t, err)
	return value
}

func (b *browser) elementText(id string) string {
	return evaluate[string](b, fmt.Sprintf("document.getElementById(%q).innerText", id))
}

// waitForText polls until the text of element id matches pattern. The timeout allows for a loaded machine.
func (b *browser) waitForText(id, pattern string) {
	b.t.Helper()
	for start := time.Now(); !evaluate[bool](b, fmt.Sprintf("new RegExp(%q).test(document.getElementById(%q).textContent)", pattern, id)); time.Sleep(30 * time.Millisecond) {
		if time.Since(start) > 45*time.Second {
			b.t.Fatalf("timeout: the text of %s is %q, expected a match of %s", id, b.elementText(id), pattern)
		}
	}
}

func (b *browser) setSlider(id string, value int) {
	evaluate[bool](b, fmt.Sprintf("Object.assign(document.getElementById(%q), {value: %d}).dispatchEvent(new Event('input', {bubbles: true}))", id, value))
}

func (b *browser) click(id string) {
	b.runActions(chromedp.Click(chromedp.ID(id)))
	for evaluate[bool](b, "document.activeElement !== document.body") { // The page returns keyboard focus to the body.
		time.Sleep(10 * time.Millisecond)
	}
}

func (b *browser) setThrottleKey(isPressed bool) {
	event := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyUp, Code: "ArrowUp", Key: "ArrowUp"}
	if isPressed {
		event.Type = input.DispatchKeyEventTypeKeyDown
	}
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, event)
	require.NoError(b.t, err)
}
