package files

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/internal/elem"
)

func npyFile(descr, fortran, shape, body string) []byte {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }", descr, fortran, shape)
	return fmt.Appendf(nil, "\x93NUMPY\x01\x00\x76\x00%-117s\n%s", header, body)
}

func TestNPYLayoutsComeOutRowMajorAndLittleEndian(t *testing.T) {
	const missingTime = "\x00\x00\x00\x00\x00\x00\x00\x80"
	for _, c := range []struct {
		file []byte
		as   Request
		want string
	}{
		{npyFile("'>i2'", "False", "2,", "\x01\x02\xff\xfe"), dense(elem.I32, 1), "[258,-2]"},
		{npyFile("'|u1'", "True", "2, 2, 2", "\x00\x04\x02\x06\x01\x05\x03\x07"), dense(elem.U8, 3), "[[[0,1],[2,3]],[[4,5],[6,7]]]"},
		{npyFile("'|b1'", "False", "3,", "\x00\x02\xff"), dense(elem.U8, 1), "[0,1,1]"},
		{npyFile("'<M8[s]'", "False", "1,", missingTime), filled(dense(elem.I64, 1), 5), "[5]"},
	} {
		got, err := load(tempFile(t, "a.npy", c.file), c.as, Options{})
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
}

func TestAPlainNPYIsNotCopied(t *testing.T) {
	f, err := Open(tempFile(t, "a.npy", npyFile("'<f4'", "False", "2,", "12345678")), Options{})
	require.NoError(t, err)
	defer f.Close()
	arrays, err := f.Read(Vector[float32](""))
	require.NoError(t, err)
	assert.Same(t, &f.members[0].source.mapping[128], &arrays[0].Values.Data[0])
}

func TestBadNPYHeadersAreRefused(t *testing.T) {
	for want, file := range map[string][]byte{
		"more than the 4 bytes": npyFile("'<f4'", "False", "1000000000000,", "1234"),
		"more than the 0 bytes": npyFile("'<f4'", "False", "4294967296, 4294967296", ""),
		"header is damaged":     npyFile("'<f4'", "False", "-1,", ""),
		"cannot read the dtype": npyFile("[('a', '<f4')]", "False", "1,", "1234"),
		"inside its header":     npyFile("'<f4'", "False", "1,", "")[:40],
		"not a .npy file":       nil,
	} {
		_, err := load(tempFile(t, "a.npy", file), dense(elem.F32, 1), Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestBadOffsetsInAnNPZAreRefused(t *testing.T) {
	path := written(t, "a.npz", Column{"x.values", exec.ArrayOf([]int8{1, 2})}, Column{"x.offsets0", exec.ArrayOf([]int32{0, 3, 2})})
	_, err := load(path, list(elem.I8, 1), Options{})
	assert.ErrorContains(t, err, "do not run from 0 to 2 without falling")
}

func TestOnlyThePartsOfAListAreHiddenInAnNPZ(t *testing.T) {
	one, names := exec.ArrayOf([]int8{1}), []string{"layer.0.weight", "a.values", "b.offsets0", "c/d"}
	for _, name := range names {
		got, err := load(written(t, "a.npz", Column{name, one}), Vector[int8](name), Options{})
		assertOutcome(t, "[1]", got, err, name)
	}
}
