package files

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/jsonform"
	"github.com/weft/weft/internal/jsonform/jsontest"
)

func dense(t elem.Type, rank int) Request { return Request{Elem: t, Shape: make([]int, rank)} }

func list(t elem.Type, depth int) Request { return Request{Elem: t, Depth: depth} }

func filled(r Request, fill int64) Request {
	r.Fill = new(elem.Int(r.Elem, fill))
	return r
}

func from(r Request, columns ...string) Request {
	r.Columns = columns
	return r
}

func inUnit(r Request, unit time.Duration) Request {
	r.Unit = unit
	return r
}

func tempFile(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

// load returns a value of a file as JSON.
func load(path string, r Request, options Options) (string, error) {
	f, err := Open(path, options)
	if err != nil {
		return "", err
	}
	defer f.Close()
	arrays, err := f.Read(r)
	if err != nil {
		return "", err
	}
	return jsontest.Text(arrays[0]), nil
}

func decode(t *testing.T, value string, as Request) host.Array {
	a, err := jsonform.Decode([]byte(value), convert.Type{Elem: as.Elem, Shape: as.Shape, Depth: as.Depth})
	require.NoError(t, err)
	return a
}

// encode returns the file that holds the column x, which is given as JSON.
func encode(t *testing.T, name, value string, as Request) ([]byte, error) {
	var file bytes.Buffer
	err := Encode(&file, name, Column{"x", decode(t, value, as)})
	return file.Bytes(), err
}

// written returns the path of a new file that holds the columns.
func written(t *testing.T, name string, columns ...Column) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, Write(t.Context(), path, columns...))
	return path
}

// assertOutcome checks a value if want is a JSON array, and otherwise that the error contains want.
func assertOutcome(t *testing.T, want, got string, err error, label string) {
	t.Helper()
	if !strings.HasPrefix(want, "[") {
		assert.ErrorContains(t, err, want, "%q", label)
	} else if assert.NoError(t, err, "%q", label) {
		assert.Equal(t, want, got, "%q", label)
	}
}
