package main

import (
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/slipstream/slipstream/bench/internal/command"
)

//go:embed cpp
var sources embed.FS

const joltVersion = "5.5.0"

// peer is the benchmark executable of a reference engine.
type peer struct{ name, executablePath string }

// buildPeers returns the executables for Bullet and Jolt. It keeps them, and the Jolt library, in the user's cache directory.
func buildPeers() (peers []peer, err error) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		return nil, fmt.Errorf("the peers build only on linux/amd64, not on %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	userCacheDirectory, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	cacheDirectory := filepath.Join(userCacheDirectory, "slipstream")
	joltPrefix, err := installJolt(cacheDirectory)
	if err != nil {
		return nil, err
	}
	// The build directory is inside the cache directory, so that moving an executable into the cache is atomic.
	buildDirectory, err := os.MkdirTemp(cacheDirectory, "build")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(buildDirectory)) }()
	if err := os.CopyFS(buildDirectory, sources); err != nil {
		return nil, err
	}
	bullet, err := compilePeer("Bullet", buildDirectory, cacheDirectory, "-I/usr/include/bullet", "-lBulletDynamics", "-lBulletCollision", "-lLinearMath")
	if err != nil {
		return nil, fmt.Errorf("building Bullet, which requires g++ and Debian's libbullet-dev: %w", err)
	}
	// Jolt aborts at startup unless these flags match those of its shared library.
	joltFlags := strings.Fields("-mbmi -mpopcnt -mlzcnt -mf16c -pthread -ffp-contract=off -DJPH_SHARED_LIBRARY -DJPH_CROSS_PLATFORM_DETERMINISTIC -DJPH_OBJECT_STREAM")
	joltFlags = append(joltFlags, "-I"+joltPrefix+"/include", "-L"+joltPrefix+"/lib", "-Wl,-rpath,"+joltPrefix+"/lib", "-lJolt")
	jolt, err := compilePeer("Jolt", buildDirectory, cacheDirectory, joltFlags...)
	if err != nil {
		return nil, fmt.Errorf("building Jolt: %w", err)
	}
	return []peer{bullet, jolt}, nil
}

// installJolt installs Jolt from conda-forge unless it is already cached, and returns its installation prefix.
func installJolt(cacheDirectory string) (prefix string, err error) {
	prefix = filepath.Join(cacheDirectory, "jolt-physics-"+joltVersion)
	if _, err := os.Stat(filepath.Join(prefix, "lib", "libJolt.so")); err == nil {
		return prefix, nil
	}
	if _, err := command.Output(exec.Command("micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge", "jolt-physics="+joltVersion)); err != nil {
		return "", fmt.Errorf("installing Jolt from conda-forge, which requires micromamba: %w", err)
	}
	return prefix, nil
}

// compilePeer compiles the peer unless its executable is cached. The cache key covers the flags and the
// preprocessed source with its macros, so a change to the compiler version or to an engine's headers invalidates it.
func compilePeer(name, buildDirectory, cacheDirectory string, engineFlags ...string) (peer, error) {
	baseName := strings.ToLower(name)
	flags := append([]string{"-std=c++17", "-O3", "-mavx2", "-DNDEBUG", "cpp/" + baseName + ".cpp"}, engineFlags...)
	runCompiler := func(extraFlags ...string) ([]byte, error) {
		compiler := exec.Command("g++", slices.Concat(flags, extraFlags)...)
		compiler.Dir = buildDirectory
		return command.Output(compiler)
	}
	preprocessed, err := runCompiler("-E", "-P", "-dD")
	if err != nil {
		return peer{}, err
	}
	cacheKey := sha256.Sum256(fmt.Appendf(preprocessed, "%q", flags))
	result := peer{name, filepath.Join(cacheDirectory, fmt.Sprintf("%s-%x", baseName, cacheKey[:8]))}
	if _, err := os.Stat(result.executablePath); err == nil {
		return result, nil
	}
	log.Printf("compiling the benchmark for %s", name)
	if _, err := runCompiler("-o", baseName); err != nil {
		return peer{}, err
	}
	return result, os.Rename(filepath.Join(buildDirectory, baseName), result.executablePath)
}
