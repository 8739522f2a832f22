package files

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/elem"
)

func TestCSVsAsPeopleSaveThemReadLikeACleanOne(t *testing.T) {
	for text, options := range map[string]CSVOptions{
		"x,y\n1.5,a\n2,b\n":                    {},
		"\ufeffx,y\r\n1.5,a\r\n2,b":            {},
		"\n X ,y,\n\n 1.5 ,a,\n,,\n\"2\",b,\n": {},
		"x;y\n1.5;a\n2;b\n":                    {Separator: ';'},
		"x;y\n1,5;a\n2;b\n":                    {DecimalComma: true},
		"A \"title\"\n\nx,y\n1.5,a\n2,b\n":     {SkipLines: 2},
		"1.5\n2\n":                             {NoHeader: true},
		"y,x\na,1.5\nb,2\nTotal,3.5\n":         {Totals: SkipTotals},
		"y,x\na,1.5\nTotal,2\n":                {Totals: KeepTotals},
		"y,x\nTotal Recall,1.5\nb,2\n":         {},
	} {
		got, err := loadX("x="+tempFile(t, "t.csv", []byte(text)), dense(elem.F32, 1), options)
		assert.NoError(t, err, text)
		assert.Equal(t, "[1.5,2.0]", got, text)
	}
}

func TestACSVThatCannotBeReadSaysWhy(t *testing.T) {
	for text, want := range map[string]string{
		"x;y\n1;2\n":               "pass --separator ';'",
		"\"x\";\"y\"\n1;2\n":       "pass --separator ';'",
		"x\ty\n1\t2\n":             "pass --separator tab",
		"x\n1,5\n":                 "pass --decimal-comma",
		"x,y\n\"1,5\",2\n":         "pass --decimal-comma",
		"Prices\n\nx,y\n1,2\n":     "the header seems to be on line 3: pass --skip-lines 2",
		"Prices,\nx;y\n1;2\n":      "pass --separator ';'\nthe header seems to be on line 2",
		"1\n2\n":                   "pass --no-header",
		"a,b\n1,2\n":               `no column is named "x"; the columns are "a", "b"`,
		"x,y\n1,2\n\n,3\n":         `column "x": row 1 (line 4): the value is null or empty`,
		"x,y\n1,2\n3\n":            "line 3 has 1 cells, but the header has 2",
		"x,y\n1e39,2\n":            "does not fit f32",
		"x,y\r1,2\r":               "carriage return",
		"y,x\na,1\nTOTAL:,1\n":     `line 3 starts with "TOTAL:"`,
		"x,x\n1,2\n":               "ambiguous",
		"x\n2024-01-02 03:04:05\n": "is a time, which reads as i64",
		"":                         "the file is empty",
	} {
		_, err := loadX(tempFile(t, "t.csv", []byte(text)), dense(elem.F32, 1), CSVOptions{})
		assert.ErrorContains(t, err, want, text)
	}
}

func TestCSVColumnsTakeTheDeclaredType(t *testing.T) {
	path := tempFile(t, "t.csv", []byte("when,n,name\n1970-01-02T00:00:01Z,,ab\n1970-01-01,2,\n"))
	for _, c := range []struct {
		column string
		as     convert.Type
		want   string
	}{
		{"when", dense(elem.I64, 1), "[86401,0]"},
		{"n", filled(dense(elem.I8, 1), -1), "[-1,2]"},
		{"name", filled(list(elem.U8, 1), 0), "[[97,98],[]]"},
		{"n,when", filled(dense(elem.I64, 2), 0), "[[0,86401],[2,0]]"},
	} {
		got, err := loadX("x="+path+":"+c.column, c.as, CSVOptions{})
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
}

func TestTextInACSVIsNeverAFormula(t *testing.T) {
	file, err := encode(t, "t.csv", `["=1+1","a,b"]`, list(elem.U8, 1))
	require.NoError(t, err)
	assert.Equal(t, "x\n'=1+1\n\"a,b\"\n", string(file))
}
