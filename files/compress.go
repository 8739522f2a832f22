package files

import (
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// A compression is known by its extension when a file is written, and by its first bytes when one is read.
type compression struct {
	magic  string
	reader func(io.Reader) (io.Reader, error)
	writer func(io.Writer) (io.WriteCloser, error)
}

var compressions = map[string]compression{
	".gz": {
		"\x1f\x8b",
		func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
		func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil },
	},
	".zst": {
		"\x28\xb5\x2f\xfd",
		// With no goroutines of its own, the reader need not be closed.
		func(r io.Reader) (io.Reader, error) { return zstd.NewReader(r, zstd.WithDecoderConcurrency(1)) },
		func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) },
	},
}

// compressionOf returns the compression of data, or nil.
func compressionOf(data io.ReaderAt) *compression {
	for _, c := range compressions {
		start := make([]byte, len(c.magic))
		if n, _ := data.ReadAt(start, 0); string(start[:n]) == c.magic {
			return &c
		}
	}
	return nil
}
