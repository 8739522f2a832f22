package files

import (
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/host"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/jsonform/jsontest"
)

func TestEveryFormatReadsWhatItWrote(t *testing.T) {
	values := []struct {
		text      string
		as        convert.Type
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
		{`[]`, list(elem.I32, 1), ".npy"},
	}
	for extension := range byExtension {
		for _, v := range values {
			name := "a" + extension
			file, err := encode(t, name, v.text, v.as)
			if slices.Contains(strings.Fields(v.refusedBy), extension) {
				assert.ErrorContains(t, err, "write to", "%s in %s", v.text, name)
				continue
			}
			require.NoError(t, err, "%s in %s", v.text, name)
			got, err := loadX("x="+tempFile(t, name, file), v.as, CSVOptions{})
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
			assert.NotPanics(t, func() { _, _ = loadX("x="+path, list(elem.I64, 1), CSVOptions{}) }, name)
		}
		_, err = loadX("x="+tempFile(t, name, whole[:len(whole)-14]), dense(elem.I32, 2), CSVOptions{})
		assert.Error(t, err, "the start of %s", name)
	}
}

func TestAFaultInALaterBatchNamesItsRowInTheFile(t *testing.T) {
	values := make([]int32, 70000)
	values[69000] = 300
	var file strings.Builder
	require.NoError(t, writeParquet(&file, []Column{flatColumn("x", host.VectorOf(values))}))
	_, err := loadX(tempFile(t, "a.parquet", []byte(file.String())), dense(elem.I8, 1), CSVOptions{})
	assert.ErrorContains(t, err, `column "x": row 69000: 300 is out of range`)
}

func TestATableRefusesColumnsOfTwoLengths(t *testing.T) {
	columns := []Column{flatColumn("a", host.VectorOf([]int8{1})), flatColumn("b", host.VectorOf([]int8{1, 2}))}
	for _, extension := range []string{".csv", ".arrow", ".parquet"} {
		assert.ErrorContains(t, byExtension[extension].write(io.Discard, columns), "a has 1 rows and b has 2")
	}
}

func TestSourcesAreParsed(t *testing.T) {
	for argument, want := range map[string]Source{
		"t.parquet":         {Path: "t.parquet"},
		"./day=1/t.csv":     {Path: "./day=1/t.csv"},
		"x=a.npy":           {Input: "x", Path: "a.npy"},
		"x=c:d/t.CSV:a: b":  {Input: "x", Path: "c:d/t.CSV", Column: "a: b"},
		"x=[1,2]":           {Input: "x", Text: "[1,2]"},
		"x=-1.5":            {Input: "x", Text: "-1.5"},
		`x=["t.csv:price"]`: {Input: "x", Text: `["t.csv:price"]`},
	} {
		got, err := ParseSource(argument)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestSourcesBindInputs(t *testing.T) {
	path := tempFile(t, "t.csv", []byte("a,b,c\n1,2,3\n"))
	inputs := []Input{{"a", dense(elem.I8, 1)}, {"b", dense(elem.I8, 1)}, {"d", dense(elem.I8, 1)}}

	data, err := Load([]Source{{Path: path}, {Input: "b", Text: "[9]"}}, inputs, CSVOptions{})
	require.NoError(t, err)
	defer data.Close()
	assert.Equal(t, "[1]", jsontest.Text(data.Arrays["a"]))
	assert.Equal(t, "[9]", jsontest.Text(data.Arrays["b"]), "a named source comes first")
	assert.ErrorContains(t, data.Complete(), `no column is named "d"; the columns are "a", "b", "c"`)

	_, err = Load([]Source{{Input: "a", Path: path}, {Input: "a", Text: "[9]"}}, inputs, CSVOptions{})
	assert.ErrorContains(t, err, "input a is given twice")
	_, err = Load([]Source{{Input: "z", Path: path}}, inputs, CSVOptions{})
	assert.ErrorContains(t, err, `no input "z"; its inputs are "a", "b", "d"`)
}

func TestAFileThatIsNotJSONSaysSo(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                  "the file is empty",
		"// x\n{\"x\": [1]}\n": "invalid character '/'",
		"{\"x\": [1],}":        "invalid character '}'",
	} {
		_, err := loadX(tempFile(t, "t.json", []byte(text)), dense(elem.F32, 1), CSVOptions{})
		assert.ErrorContains(t, err, want, text)
	}
}
