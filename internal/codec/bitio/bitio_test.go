package bitio_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/slipstream/slipstream/internal/codec/bitio"
	"github.com/slipstream/slipstream/internal/testkit"
)

func TestBitsArePackedLeastSignificantFirst(t *testing.T) {
	var w bitio.Writer
	require.True(t, w.WriteBool(true))
	require.False(t, w.WriteBool(false))
	w.WriteBits(0xfff5, 4) // Only the low 4 bits are written.
	w.WriteBits(0b1110, 4)
	require.Equal(t, 2, w.Len())
	require.Equal(t, []byte{0b10_0101_0_1, 0b11, 0xab}, w.Finish(0xab))

	w.Reset()
	require.Empty(t, w.Finish())
}

func TestExpGolombAndZigZagCodes(t *testing.T) {
	for _, test := range []struct {
		unsigned, signed int
		code             uint64
		bitCount         int
	}{
		{0, 0, 0b1, 1},
		{1, -1, 0b0_10, 3},
		{2, 1, 0b1_10, 3},
		{3, -2, 0b00_100, 5},
		{6, 3, 0b11_100, 5},
		{7, -4, 0b000_1000, 7},
		{math.MaxInt32, -1 << 30, 1 << 31, 63},
	} {
		var unsignedWriter, signedWriter bitio.Writer
		unsignedWriter.WriteExpGolomb(test.unsigned)
		signedWriter.WriteZigZag(test.signed)
		for _, w := range []*bitio.Writer{&unsignedWriter, &signedWriter} {
			code, bitCount, fits := w.AsUint64()
			require.Equal(t, []any{test.code, test.bitCount, true}, []any{code, bitCount, fits}, "value %d", test.unsigned)
		}
	}
}

func TestAsUint64ReportsOverflowAt64Bits(t *testing.T) {
	var w bitio.Writer
	w.WriteBits(0, 64)
	_, _, fits := w.AsUint64()
	require.False(t, fits)
}

func TestValuesRoundTripAtAnyBitOffset(t *testing.T) {
	type record struct {
		bits             uint64
		bitCount         int
		flag             bool
		unsigned, signed int
		data             []byte
	}
	testkit.CheckProperty(t, func(t *rapid.T) {
		var w bitio.Writer
		records := make([]record, rapid.IntRange(0, 8).Draw(t, "recordCount"))
		for i := range records {
			expected := record{
				bits: rapid.Uint64().Draw(t, "bits"), bitCount: rapid.IntRange(0, 64).Draw(t, "bitCount"), flag: rapid.Bool().Draw(t, "flag"),
				unsigned: rapid.IntRange(0, math.MaxInt32).Draw(t, "unsigned"), signed: rapid.IntRange(-1<<30, 1<<30-1).Draw(t, "signed"),
				data: rapid.SliceOfN(rapid.Byte(), 0, 20).Draw(t, "data"),
			}
			w.WriteBits(expected.bits, expected.bitCount)
			w.WriteBool(expected.flag)
			w.WriteExpGolomb(expected.unsigned)
			w.WriteZigZag(expected.signed)
			w.WriteBytes(expected.data)
			records[i] = expected
		}
		r := bitio.NewReader(w.Finish())
		for _, expected := range records {
			require.Equal(t, expected.bits&(1<<expected.bitCount-1), r.ReadBits(expected.bitCount))
			require.Equal(t, expected.flag, r.ReadBool())
			require.Equal(t, expected.unsigned, r.ReadExpGolomb(expected.unsigned))
			require.Equal(t, expected.signed, r.ReadZigZag())
			require.Equal(t, expected.data, r.ReadBytes([]byte{}, len(expected.data)))
		}
		require.True(t, r.IsFullyRead())
	})
}

func TestMalformedDataFailsReaderPermanently(t *testing.T) {
	const codeOfTwo = 0b110
	for name, test := range map[string]struct {
		data []byte
		read func(*bitio.Reader)
	}{
		"bits past the end":      {[]byte{0xff}, func(r *bitio.Reader) { r.ReadBits(9) }},
		"value above maxValue":   {[]byte{codeOfTwo, 0xff}, func(r *bitio.Reader) { r.ReadExpGolomb(1) }},
		"negative maxValue":      {[]byte{0xff}, func(r *bitio.Reader) { r.ReadExpGolomb(-1) }},
		"overlong prefix":        {make([]byte, 16), func(r *bitio.Reader) { r.ReadZigZag() }},
		"length above maxLength": {[]byte{codeOfTwo, 0xff, 0xff}, func(r *bitio.Reader) { r.ReadBytes(nil, 1) }},
		"truncated bytes":        {[]byte{codeOfTwo, 0xff}, func(r *bitio.Reader) { r.ReadBytes(nil, 2) }},
	} {
		r := bitio.NewReader(test.data)
		test.read(&r)
		require.True(t, r.Failed(), name)
		require.False(t, r.IsFullyRead(), name)
		require.False(t, r.ReadBool(), name)
		require.Empty(t, r.RemainingBytes(), name)
	}
}

func TestRemainingBytesStartAtNextByteBoundary(t *testing.T) {
	r := bitio.NewReader([]byte{1, 2, 3})
	r.ReadBool()
	require.Equal(t, []byte{2, 3}, r.RemainingBytes())
	require.False(t, r.IsFullyRead())
	r.ReadBits(16)
	require.True(t, r.IsFullyRead())
}

func TestUnwrapSequenceNumberRecoversValuesWithinHalfRange(t *testing.T) {
	for _, reference := range []int64{0, -1, 1<<16 - 1, 1 << 40, -1 << 40} {
		for _, distance := range []int64{-1 << 15, -1, 0, 1, 1<<15 - 1} {
			expected := reference + distance
			require.Equal(t, expected, bitio.UnwrapSequenceNumber(uint64(uint16(expected)), 16, reference))
		}
	}
}
