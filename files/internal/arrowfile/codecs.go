package arrowfile

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/klauspost/compress/s2"
)

// The library keeps one table of codecs for the whole process.
func init() {
	if snappy, err := compress.GetCodec(compress.Codecs.Snappy); err == nil {
		compress.RegisterCodec(compress.Codecs.Snappy, fastSnappy{snappy})
	}
	raw, err := compress.GetCodec(compress.Codecs.Lz4Raw)
	if _, missing := compress.GetCodec(compress.Codecs.Lz4); err == nil && missing != nil {
		compress.RegisterCodec(compress.Codecs.Lz4, hadoopLZ4{raw})
	}
}

// fastSnappy writes the same format as the library's encoder, which takes twice as long to search harder for matches.
type fastSnappy struct{ compress.Codec }

func (fastSnappy) Encode(dst, src []byte) []byte { return s2.EncodeSnappy(dst, src) }

func (c fastSnappy) EncodeLevel(dst, src []byte, _ int) []byte { return c.Encode(dst, src) }

// DecodeWithError is the method that the library prefers to Decode, which panics. A page of nulls may have no bytes at all.
func (fastSnappy) DecodeWithError(dst, src []byte) ([]byte, error) {
	if len(src) == 0 {
		return dst[:0], nil
	}
	return s2.Decode(dst, src)
}

// hadoopLZ4 is Parquet's old LZ4 codec, which the library lacks. Each block follows its sizes, before and after compression.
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
