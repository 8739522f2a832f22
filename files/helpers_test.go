package files

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/jsonform"
	"github.com/weft/weft/internal/jsonform/jsontest"
)

func dense(t elem.Type, rank int) convert.Type {
	return convert.Type{Elem: t, Shape: make([]int, rank)}
}

func list(t elem.Type, depth int) convert.Type { return convert.Type{Elem: t, Depth: depth} }

func filled(t convert.Type, fill int64) convert.Type {
	s := elem.Int(t.Elem, fill)
	t.Fill = &s
	return t
}

func tempFile(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

// loadX returns, as JSON, the input x that an argument of --in gives.
func loadX(argument string, as convert.Type, options CSVOptions) (string, error) {
	source, err := ParseSource(argument)
	if err != nil {
		return "", err
	}
	data, err := Load([]Source{source}, []Input{{"x", as}}, options)
	if err != nil {
		return "", err
	}
	text := jsontest.Text(data.Arrays["x"])
	return text, errors.Join(data.Complete(), data.Close())
}

// encode returns the file that holds the output x, which is given as JSON.
func encode(t *testing.T, name, value string, as convert.Type) ([]byte, error) {
	a, err := jsonform.Decode([]byte(value), as)
	require.NoError(t, err)
	targets, err := ParseTargets([]string{"x=" + name}, []string{"x"})
	require.NoError(t, err)
	var file bytes.Buffer
	err = targets[0].Write(&file, []Column{{"x", a}})
	return file.Bytes(), err
}
