package clib_test

import (
	"context"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/examples/kart"
	"github.com/slipstream/slipstream/internal/demo/game"
	"github.com/slipstream/slipstream/internal/demo/live"
	"github.com/slipstream/slipstream/internal/must"
	"github.com/slipstream/slipstream/physics"
	"github.com/slipstream/slipstream/predict"
	"github.com/slipstream/slipstream/transport/host"
	"github.com/slipstream/slipstream/transport/token"
)

// libraryFixture is a directory with a game's library and headers, built as docs/c-library.md describes.
type libraryFixture struct {
	t               testing.TB
	directory, name string
}

func skipUnlessInstalled(t testing.TB, programs ...string) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not on PATH", program)
		}
	}
}

func buildLibrary(t testing.TB, source, name, buildMode string) *libraryFixture {
	if skipUnlessInstalled(t, "gcc"); testing.Short() || runtime.GOOS != "linux" {
		t.Skip("building the libraries needs Linux, and is too slow for -short")
	}
	library := &libraryFixture{t, t.TempDir(), name}
	library.run("go", "run", source, library.directory)
	library.run("go", "build", "-buildmode="+buildMode, "-o", library.path("lib"+name+map[string]string{"c-shared": ".so", "c-archive": ".a"}[buildMode]), source)
	return library
}

func (library *libraryFixture) path(name string) string {
	return filepath.Join(library.directory, name)
}

func (library *libraryFixture) runWithInput(in io.Reader, program string, args ...string) string {
	library.t.Helper()
	command := exec.Command(program, args...)
	command.Stdin, command.Env = in, append(os.Environ(), "CGO_ENABLED=1", "LD_LIBRARY_PATH="+library.directory)
	out, err := command.CombinedOutput()
	require.NoError(library.t, err, "%s: %s", command, out)
	return string(out)
}

func (library *libraryFixture) run(program string, args ...string) string {
	return library.runWithInput(nil, program, args...)
}

func (library *libraryFixture) compile(compiler, source string) {
	skipUnlessInstalled(library.t, compiler)
	standard := map[string]string{"gcc": "-std=c11", "g++": "-std=c++11"}[compiler]
	library.run(compiler, standard, "-O2", "-Wall", "-Wextra", "-pedantic", "-Werror", "-I", library.directory, source, "-o", library.path("program"), "-L", library.directory, "-l"+library.name, "-lm", "-pthread")
}

var discardLogger = slog.New(slog.DiscardHandler)

func TestCProgramDrivesBuiltInCar(t *testing.T) {
	t.Parallel()
	library := buildLibrary(t, "../cmd/libslipstream", "slipstream", "c-archive")
	library.compile("gcc", "../examples/c/drive.c")
	setup := game.DefaultSetup()
	setup.Cars = 4
	server, stop, err := live.StartOnLoopback(host.Settings{Log: discardLogger}, setup, 1)
	require.NoError(t, err)
	defer func() { require.NoError(t, stop()) }()
	joinSettings := must.Get(server.NewJoinSettings(token.Pass{Player: "c", Room: "1"}))
	require.Regexp(t, `^[1-9]\d* m/s, with the rear wheels at [1-9]\d* rad/s\ndrove \d+ m among 4 cars, divergences: 0\n$`, library.run(library.path("program"), joinSettings.Address, joinSettings.Token, joinSettings.Fingerprint))

	out, err := exec.Command(library.path("program"), joinSettings.Address, "forged", joinSettings.Fingerprint).CombinedOutput()
	require.Error(t, err)
	require.Regexp(t, `(?s)error -5: .*bad_token`, string(out))
}

func openKartRoom(room *host.Room) (host.Game, error) {
	g := must.Get(kart.NewGame())
	server := must.Get(room.Load(nil, g.Rules, g.Rules.ServerSettings()))
	_, err := g.Races.Spawn(server, physics.State{})
	return host.Game{
		OnLoaded: func(p *host.Player) {
			must.Do(server.SetDriver(must.Get(g.Karts.Spawn(server, kart.OnRing(0))), p.ID()))
		},
		OnMessage: func(p *host.Player, message []byte) { must.Do(p.Send(message)) },
	}, err
}

// startHost runs a loopback host until the test ends, and returns its address, a token and its fingerprint.
func startHost(t *testing.T, openRoom func(*host.Room) (host.Game, error)) []string {
	key := token.NewKey()
	h := must.Get(host.Listen(host.Settings{Address: "127.0.0.1:0", Key: key, Log: discardLogger, DrainTimeout: time.Second}, openRoom))
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- h.Run(ctx) }()
	t.Cleanup(func() { stop(); require.NoError(t, <-stopped) })
	return []string{h.Address(), must.Get(key.Issue(token.Pass{Player: "player", Room: "1"}, time.Minute)), h.Fingerprint()}
}

// openReloadingRoom starts an empty world, and then a new one with each message as its description.
func openReloadingRoom(room *host.Room) (host.Game, error) {
	loadWorld := func(description []byte) {
		rules := predict.NewRules(physics.DefaultSettings(nil))
		must.Get(room.Load(description, rules, rules.ServerSettings()))
	}
	loadWorld(nil)
	return host.Game{OnMessage: func(_ *host.Player, message []byte) { loadWorld(message) }}, nil
}

func TestCSharpProgramDrivesKart(t *testing.T) {
	t.Parallel()
	skipUnlessInstalled(t, "mcs", "mono")
	library := buildLibrary(t, "../examples/kart/lib", "kart", "c-shared")
	library.run("mcs", "-warnaserror", "-out:"+library.path("Drive.exe"), "../examples/kart/csharp/Drive.cs", library.path("Slipstream.cs"), library.path("KartGame.cs"))
	joinArguments := startHost(t, openKartRoom)
	require.Regexp(t, `^the room says: 9 characters\nboost at (19|20) m/s\nPlaying, still boosted: True, divergences: 0\n$`,
		library.run("mono", append([]string{library.path("Drive.exe")}, joinArguments...)...))
}

func TestMisuseAndPanicsReturnErrorCodes(t *testing.T) {
	t.Parallel()
	library := buildLibrary(t, "./testdata/edgecases", "edgecases", "c-shared")
	library.compile("g++", "testdata/misuse.cpp")
	require.Empty(t, library.run(library.path("program")))
	library.compile("gcc", "testdata/world_change.c")
	require.Empty(t, library.run(library.path("program"), startHost(t, openReloadingRoom)...))
	skipUnlessInstalled(t, "mcs")
	library.run("mcs", "-warnaserror", "-target:library", "-out:"+library.path("edgecases.dll"), library.path("Slipstream.cs"), library.path("EdgecasesGame.cs"))
	require.Contains(t, string(must.Get(os.ReadFile(library.path("EdgecasesGame.cs")))), "[FieldOffset(64)] public float Pairs_1_Grid_1_2;")
}
