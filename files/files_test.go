package files

import (
	"bytes"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

func TestEveryFormatReadsWhatItWrote(t *testing.T) {
	const notDecimal = ".npy .npz .arrow .arrows .feather .ipc .parquet"
	values := []struct {
		text      string
		as        Request
		refusedBy string
	}{
		{`7`, dense(elem.I16, 0), ""},
		{`[]`, dense(elem.F32, 1), ""},
		{`[true,false,true]`, dense(elem.Bool, 1), ""},
		{`[18446744073709551615,0]`, dense(elem.U64, 1), ""},
		{`["NaN","-Infinity",-0.0,0.1]`, dense(elem.F64, 1), ""},
		{`[1.5,-2.0]`, dense(elem.F16, 1), ""},
		{`[1.5,-2.0]`, dense(elem.BF16, 1), ""},
		{`[[1,2,3],[4,5,6]]`, dense(elem.I32, 2), ""},
		{`[[1],[2]]`, dense(elem.I8, 2), ""},
		{`[[],[]]`, dense(elem.I32, 2), ""},
		{`[[[1,2]],[[3,4]]]`, dense(elem.U8, 3), ""},
		{`[-99999999999999999999999999999999999999]`, dense(elem.I128, 1), ".npy .npz"},
		{`[[],[1.5,"NaN"],[]]`, list(elem.F32, 1), ".npy"},
		{`[[[1],[]],[],[[2,3]]]`, list(elem.I64, 2), ".npy"},
		{`[[104,44,34,10],[105]]`, list(elem.U8, 1), ".npy"},
		{`"é"`, dense(elem.Str, 0), ""},
		{`[]`, dense(elem.Str, 1), ""},
		{`["","x"," a;\"b\"\r\n","NA","Total","日本"]`, dense(elem.Str, 1), ""},
		{`[["a",""],[],["b"]]`, list(elem.Str, 1), ".npy"},
		{`"2024-03-01T09:30:00Z"`, dense(elem.Time, 0), ""},
		{`["1969-12-31T23:59:59.999999Z","9999-12-31T00:00:00Z"]`, dense(elem.Time, 1), ""},
		{`[[],["2024-03-01T09:30:00.25Z"]]`, list(elem.Time, 1), ".npy"},
		{`[]`, list(elem.I32, 1), ".npy"},
		{`[[],[32],[97,13,10,13,98,10],[]]`, list(elem.U8, 1), ".npy"},
		{`[100000000000000000000000000000000000000]`, dense(elem.I128, 1), notDecimal},
		{`[-170141183460469231731687303715884105728]`, dense(elem.I128, 1), notDecimal},
	}
	for extension := range formats {
		for _, v := range values {
			name := "a" + extension
			file, err := encode(t, name, v.text, v.as)
			if slices.Contains(strings.Fields(v.refusedBy), extension) {
				assert.ErrorContains(t, err, "write to", "%s in %s", v.text, name)
				continue
			}
			require.NoError(t, err, "%s in %s", v.text, name)
			if extension != ".npy" {
				v.as.Columns = []string{"x"}
			}
			got, err := load(tempFile(t, name, file), v.as, Options{})
			assert.NoError(t, err, "%s in %s", v.text, name)
			assert.Equal(t, v.text, got, name)
		}
	}
}

func TestADamagedFileNeverPanics(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"a.npy", "a.npz", "a.arrow", "a.arrows", "a.parquet", "a.csv", "a.json"} {
		whole, err := encode(t, name, `[[1,2,3],[4,5,1000000000]]`, dense(elem.I32, 2))
		require.NoError(t, err)
		for range 100 {
			file := slices.Clone(whole)
			file[random.IntN(len(file))] = byte(random.Uint32())
			path := tempFile(t, name, file)
			assert.NotPanics(t, func() { _, _ = load(path, list(elem.I64, 1), Options{}) }, name)
		}
		_, err = load(tempFile(t, name, whole[:len(whole)-14]), dense(elem.I32, 2), Options{})
		assert.Error(t, err, "the start of %s", name)
	}
}

func TestAFaultInALaterBatchNamesItsRowInTheFile(t *testing.T) {
	values := make([]int32, 70000)
	values[69000] = 300
	_, err := load(written(t, "a.parquet", Column{"x", exec.ArrayOf(values)}), dense(elem.I8, 1), Options{})
	assert.ErrorContains(t, err, `column "x": row 69000: 300 is out of range`)
}

func TestATableRefusesColumnsOfTwoLengths(t *testing.T) {
	columns := []Column{{"a", exec.ArrayOf([]int8{1})}, {"b", exec.ArrayOf([]int8{1, 2})}}
	for _, extension := range []string{".csv", ".arrow", ".parquet"} {
		assert.ErrorContains(t, Encode(io.Discard, extension, columns...), "a has 1 rows and b has 2")
	}
}

func TestJSONThatCannotBeReadSaysWhy(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                  "the file is empty",
		"// x\n{\"x\": [1]}\n": "invalid character '/'",
		"{\"x\": [1],}":        "line 1: invalid JSON",
		`{"x":[1],"x":[2]}`:    "ambiguous",
		"{\"x\":\"Zo\xeb\"}":   "--encoding",
	} {
		_, err := load(tempFile(t, "t.json", []byte(text)), Vector[uint8]("x"), Options{})
		assert.ErrorContains(t, err, want, text)
	}
}

func TestValuesThatAreWrittenInPiecesReadBackWhole(t *testing.T) {
	values, offsets := make([]graph.BFloat16, 5<<20), []int32{0, 0, 4<<20 + 1, 4<<20 + 2, 5 << 20}
	for i := range values {
		values[i] = graph.NewBFloat16(float64(i % 251))
	}
	want := exec.ListOf(values, offsets)
	for _, name := range []string{"a.npz", "a.arrow", "a.parquet"} {
		f, err := Open(written(t, name, Column{"x", want}), Options{SpillAbove: 1 << 20, TempDir: t.TempDir()})
		require.NoError(t, err)
		got, err := f.Read(List[float32]("x"))
		require.NoError(t, err)
		assert.True(t, bytes.Equal(convert.WithoutBF16(want.Values).Data, got[0].Values.Data), name)
		assert.Equal(t, []int64{0, 0, 4<<20 + 1, 4<<20 + 2, 5 << 20}, elem.Slice[int64](got[0].Offsets[0].Data), name)
		require.NoError(t, f.Close())
	}
}

func TestMisuseIsAnError(t *testing.T) {
	one := exec.ArrayOf([]int8{1})
	for want, columns := range map[string][]Column{
		"no column":             nil,
		"needs a name":          {{"", one}},
		"two columns are named": {{"a", one}, {"a", one}},
		"no element type":       {{Name: "a"}},
		"do not fill the shape": {{"a", exec.ArrayOf([]int8{1}, 2)}},
		"do not run from 0":     {{"a", exec.ListOf([]int8{1}, []int32{0, 2})}},
	} {
		assert.ErrorContains(t, Encode(io.Discard, ".csv", columns...), want)
	}

	f, err := Open("testdata/prices.csv", Options{})
	require.NoError(t, err)
	for want, r := range map[string]Request{
		"no element type":    {},
		"name the column":    Vector[int8](""),
		"only a matrix":      from(dense(elem.I8, 1), "low", "high"),
		"the fill is i8":     {Columns: []string{"low"}, Elem: elem.F32, Fill: new(elem.Int(elem.I8, 0))},
		`is named "a", "b";`: Matrix[int8]("a", "low", "b"),
	} {
		_, err := f.Read(r)
		assert.ErrorContains(t, err, want)
	}
	require.NoError(t, f.Close())
	_, err = f.Read(Vector[int8]("low"))
	assert.ErrorIs(t, err, fs.ErrClosed)
}
