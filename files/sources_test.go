package files

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/elem"
)

func TestAFolderOrAPatternIsOneTableInOrderOfName(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("all/c/_temporary", 0o700))
	for path, value := range map[string]int16{
		"a.csv.gz": 1, "b.parquet": 2, "c/d.jsonl.zst": 3, "c/e.arrow.gz": 300, "c/_temporary/f.csv": 0, ".g.csv": 0,
	} {
		require.NoError(t, Write(t.Context(), filepath.Join("all", path), Column{"x", exec.ArrayOf([]int16{value, value})}))
	}
	require.NoError(t, os.WriteFile("all/README", []byte("notes"), 0o600))
	for _, c := range []struct {
		path string
		as   Request
		want string
	}{
		{"all", Vector[int16]("x"), "[1,1,2,2,3,3,300,300]"},
		{"all/*.*", Vector[int16]("x"), "[1,1,2,2]"},
		{"all", Vector[int8]("x"), `all/c/e.arrow.gz: column "x": row 0: 300 is out of range`},
		{"all/*.npy", Vector[int8]("x"), "does not exist"},
		{"all/*", Vector[int8]("x"), "all/README: unknown file format"},
		{"all", from(dense(elem.I16, 0), "x"), "the data has 1 dimension"},
	} {
		got, err := load(c.path, c.as, Options{})
		assertOutcome(t, c.want, got, err, c.path)
	}
}

func TestACompressedFileThatIsCutShortIsRefused(t *testing.T) {
	for _, name := range []string{"a.csv.gz", "a.csv.zst", "a.jsonl.gz", "a.json.zst", "a.npy.gz"} {
		var file bytes.Buffer
		require.NoError(t, Encode(&file, name, Column{"x", exec.ArrayOf(counting(200_000))}))
		_, err := load(tempFile(t, name, file.Bytes()[:file.Len()*9/10]), Vector[int32](""), Options{})
		assert.ErrorContains(t, err, "unexpected EOF", name)
	}
}

func counting(n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(i)
	}
	return values
}

func TestBatchesHoldEveryRowInOrder(t *testing.T) {
	want := counting(2_200_000)
	for _, name := range []string{"a.csv", "a.parquet"} {
		var file bytes.Buffer
		require.NoError(t, Encode(&file, name, Column{"x", exec.ArrayOf(want)}))
		f, err := OpenReader(name, bytes.NewReader(file.Bytes()), int64(file.Len()), Options{})
		require.NoError(t, err)
		var batches [][]int32
		for arrays, err := range f.Batches(Vector[int32]("x")) {
			require.NoError(t, err)
			batches = append(batches, slices.Clone(host.Elements[int32](arrays[0])))
		}
		assert.Greater(t, len(batches), 1, name)
		assert.True(t, slices.Equal(want, slices.Concat(batches...)), name)

		if groups := f.RowGroups(); groups != nil {
			require.NoError(t, f.OnlyRowGroups(1, len(groups)))
			_, err = f.Read(Vector[int8]("x"))
			assert.ErrorContains(t, err, "row 2097152: 2097152 is out of range")
		}
		require.NoError(t, f.Close())
	}
}

func TestJSONReadsInEveryUsualForm(t *testing.T) {
	number, field := from(filled(dense(elem.F32, 1), -1), "x"), from(filled(list(elem.I8, 1), 0), "a.b")
	for _, c := range []struct {
		text string
		as   Request
		want string
	}{
		{`[{"x": 1}, {"y": [{}]}, {"x": NaN, "y": "NaN"}]`, number, `[1.0,-1.0,"NaN"]`},
		{"[\n {\"x\": 1},\n {\"x\": -Infinity}\n]", number, `[1.0,"-Infinity"]`},
		{"\ufeff{\"x\": 1}\r\n\r\n{\"\\u0078\": \"2\"}", number, "[1.0,2.0]"},
		{"{\"a\": [{\"b\": 1}, {\"c\": 2}]}\n{\"a\": null}\n{\"a\": []}", field, "[[1,0],[],[]]"},
		{"{\"x\": 1}\n\n{\"x\": \"1,5\"}\n", number, `column "x": row 1 (line 3): "1,5" is not a number`},
		{"{\"x\": 1}\n{\"x\": 1, \"x\": 2}\n", number, "ambiguous"},
		{"{\"x\": 1}\n{\"x\": 2", number, "line 2: invalid JSON"},
		{"{\"x\": \"01/02/1970\"}\n{\"x\": \"13/01/1970\"}\n", Vector[int32]("x"), "[2678400,1036800]"},
		{strings.Repeat("{}\n", 200_000) + `{"x": "a"}`, number, `row 200000 (line 200001): "a" is not a number`},
	} {
		for _, name := range []string{"t.json", "t.jsonl"} {
			got, err := load(tempFile(t, name, []byte(c.text)), c.as, Options{})
			assertOutcome(t, c.want, got, err, name+c.text[:15])
		}
	}
	got, err := load(tempFile(t, "t.json", []byte(`{"x":{"0":1.5,"2":null},"y":{"0":1,"2":2}}`)), number, Options{})
	assertOutcome(t, "[1.5,-1.0]", got, err, "pandas' default")
}
