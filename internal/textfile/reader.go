// Package textfile reads the text files that users supply, such as tracks, tunings and traces:
// their encoding and size limit, and the headers, units and numbers of delimited tables.
package textfile

import (
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns the content of r as UTF-8 without a byte-order mark. Reading fails once
// r has returned more than maxBytes.
func NewReader(r io.Reader, maxBytes int64) io.Reader {
	return transform.NewReader(&sizeLimitReader{source: r, maxBytes: maxBytes}, unicode.BOMOverride(transform.Nop))
}

// sizeLimitReader returns an error where io.LimitedReader would truncate the file.
type sizeLimitReader struct {
	source              io.Reader
	bytesRead, maxBytes int64
}

func (r *sizeLimitReader) Read(buffer []byte) (int, error) {
	byteCount, err := r.source.Read(buffer)
	if r.bytesRead += int64(byteCount); r.bytesRead > r.maxBytes {
		return 0, fmt.Errorf("the file is larger than the limit of %d MiB", r.maxBytes>>20)
	}
	return byteCount, err
}
