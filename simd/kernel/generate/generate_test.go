package generate_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/slipstream/slipstream/simd/kernel"
	"github.com/slipstream/slipstream/simd/kernel/generate"
)

type Block struct {
	Speed kernel.Float
	Fast  kernel.Mask
}

type Record struct{ Speed kernel.Float }

func doubleSpeed(b *Block) { b.Speed = b.Speed.Times(2) }

func TestWriteRejectsInvalidKernels(t *testing.T) {
	for expectedError, definition := range map[string]generate.Definition{
		"not an exported Go identifier": generate.Kernel("double", doubleSpeed),
		"must be a function":            generate.Kernel("K", 3),
		"float32 is not composed of":    generate.Kernel("K", func(*Block, float32) {}),
		"has no output":                 generate.Kernel("K", func(r Record) { r.Speed.Neg() }),
		"can only be stored":            generate.Kernel("K", func(b *Block) { b.Speed = b.Fast.Keep(b.Speed) }),
		"differs between lanes":         generate.Kernel("K", func(b *Block) { b.Speed = kernel.Float{1, 2} }),
		"either loaded or stored once":  generate.Kernel("K", func(r kernel.Rows[Record]) { r.Store(r.Load()) }),
		"must be a struct":              generate.Kernel("K", func(b *Block, v kernel.Table[kernel.Float]) { b.Speed = v.At(kernel.Int{}) }),
		"must be named, exported, ":     generate.Kernel("K", func(b *struct{ X kernel.Float }) { b.X = b.X.Neg() }),
	} {
		require.ErrorContains(t, generate.Write(filepath.Join(t.TempDir(), "compiled"), definition), expectedError)
	}
}

func TestWriteOverwritesOnlyGeneratedFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "compiled")
	require.NoError(t, generate.Write(dir, generate.Kernel("Double", doubleSpeed)))
	require.NoError(t, generate.Write(dir, generate.Kernel("Twice", doubleSpeed)))

	handwrittenPath := filepath.Join(dir, "kernels.go")
	require.NoError(t, os.WriteFile(handwrittenPath, []byte("package handwritten"), 0o600))
	require.ErrorContains(t, generate.Write(dir, generate.Kernel("Double", doubleSpeed)), "was not generated")
	content, err := os.ReadFile(handwrittenPath)
	require.NoError(t, err)
	require.Equal(t, "package handwritten", string(content))
}
