package arrowfile

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/parquet/compress"
)

// The library lacks Parquet's old LZ4 codec, which Hadoop and Spark still write.
func init() {
	raw, err := compress.GetCodec(compress.Codecs.Lz4Raw)
	if _, missing := compress.GetCodec(compress.Codecs.Lz4); err == nil && missing != nil {
		compress.RegisterCodec(compress.Codecs.Lz4, hadoopLZ4{raw})
	}
}

// hadoopLZ4 decodes LZ4 blocks that each follow their sizes, before and after compression.
type hadoopLZ4 struct{ compress.Codec }

// Decode takes src as one plain block if the sizes do not add up, since some writers gave this codec's name to that.
func (c hadoopLZ4) Decode(dst, src []byte) []byte {
	out, rest := dst, src
	for len(rest) >= 8 {
		size, packed := int(binary.BigEndian.Uint32(rest)), int(binary.BigEndian.Uint32(rest[4:]))
		if size > len(out) || packed > len(rest)-8 {
			break
		}
		c.Codec.Decode(out[:size], rest[8:][:packed])
		out, rest = out[size:], rest[8+packed:]
	}
	if len(rest) > 0 {
		return c.Codec.Decode(dst, src)
	}
	return dst[:len(dst)-len(out)]
}
