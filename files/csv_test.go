package files

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/weft/weft/internal/elem"
)

func TestCSVsAsPeopleSaveThemReadLikeACleanOne(t *testing.T) {
	for text, options := range map[string]Options{
		"x,y\n1.5,a\n2,b\n":                               {},
		"\ufeffx,y\r\n1.5,a\r\n2,b":                       {},
		"\n X ,y,\n\n 1.5 ,a,\n,,\n\"2\",b,\n":            {},
		"x;y\n1.5;a\n2;b\n":                               {Separator: ';'},
		"x;y\n1,5;a\n2;b\n":                               {DecimalComma: true},
		"A \"title\"\n\nx,y\n1.5,a\n2,b\n":                {SkipLines: 2},
		"1.5\n2\n":                                        {NoHeader: true},
		"y,x\na,1.5\nb,2\nTotal,3.5\n":                    {Totals: Skip},
		"y,x\na,1.5\nTotal,2\n":                           {Totals: Keep},
		"\"x\";\"y\"\n1,5;2\n2;3\n":                       {},
		"y\tx\na, b\t1,5\nc\t2\n":                         {},
		"sep=:\ny:x\na:1.5\nb:2\n":                        {},
		"y¦x\né¦1.5\nb¦2\n":                               {Separator: '¦'},
		"x,y\n\"1,5\",a\n2,b\n":                           {},
		"x,y\r1.5,5\" nail\r2,\"a\rb\"\r":                 {},
		"X,\n# by: a, b\nYear:,2024\n\ny,x\na,1.5\nb,2\n": {},
		"y, x\n\"a, b\", \"1.5\"\nc, 2\n":                 {},
		"y,x\na,1.5\ny,x\nb,2\n":                          {},
		"# x,y\n1.5,1\n# note\n2,1\n":                     {},
		"y,x\nTotal Recall,1.5\nb,2\n":                    {},
	} {
		column := map[bool]string{false: "x", true: "0"}[options.NoHeader]
		got, err := load(tempFile(t, "t.csv", []byte(text)), Vector[float32](column), options)
		assert.NoError(t, err, text)
		assert.Equal(t, "[1.5,2.0]", got, text)
	}
}

func TestACSVThatCannotBeReadSaysWhy(t *testing.T) {
	for text, want := range map[string]string{
		"x\n1,5\n":                 "pass --decimal-comma",
		"1\n2\n":                   "pass --no-header",
		"a,b\n1,2\n":               `no column is named "x"; the columns are "a", "b"`,
		"x,y\n1,2\n\n,3\n":         `column "x": row 1 (line 4): the value is null or empty`,
		"x,y\n1,2\n3\n":            "the header has 2 cells, but line 3 has 1",
		"x,y\n1e39,2\n":            "does not fit f32",
		"y,x\na,1\nTOTAL:,1\n":     `line 3 starts with "TOTAL:"`,
		"x;y\n1,500;2\n2;3\n":      "pass --decimal-comma or --decimal-point",
		"x;y\n1.500;2\n2;3\n":      "pass --decimal-comma or --decimal-point",
		"x;y\n1,5;2\n2.5;3\n":      "another decimal mark",
		"x,y\n1,\"a\n2,\"b\"\n":    "line 2 has a cell that starts with a quote",
		"a,b\nc,d\nx,y\ne,f\n":     `no column is named "x"`,
		"x,x\n1,2\n":               "ambiguous",
		"x\n2024-01-02 03:04:05\n": "is a time, which reads as time or as i64",
		"":                         "the file is empty",

		"x\ty\n" + strings.Repeat("1.500\t2\n", 100_000) + "1,5\t2\n": "another decimal mark",
	} {
		_, err := load(tempFile(t, "t.csv", []byte(text)), Vector[float32]("x"), Options{})
		assert.ErrorContains(t, err, want, "%.80q", text)
	}
}

func TestCSVColumnsTakeTheDeclaredType(t *testing.T) {
	path := tempFile(t, "t.csv", []byte("when,n,name\n1970-01-02T00:00:01Z,,ab\n1970-01-01,2,\n"))
	for _, c := range []struct {
		column string
		as     Request
		want   string
	}{
		{"when", dense(elem.I64, 1), "[86401,0]"},
		{"n", filled(dense(elem.I8, 1), -1), "[-1,2]"},
		{"name", filled(list(elem.U8, 1), 0), "[[97,98],[]]"},
		{"n,when", filled(dense(elem.I64, 2), 0), "[[0,86401],[2,0]]"},
	} {
		got, err := load(path, from(c.as, strings.Split(c.column, ",")...), Options{})
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
}

func TestTextInACSVIsNeverAFormula(t *testing.T) {
	file, err := encode(t, "t.csv", `["=1+1","a,b"]`, list(elem.U8, 1))
	require.NoError(t, err)
	assert.Equal(t, "x\n'=1+1\n\"a,b\"\n", string(file))
}

func TestRowsThatMayBeNullsNeverVanish(t *testing.T) {
	number, text := from(filled(dense(elem.I8, 1), -1), "x"), List[uint8]("x")
	for _, c := range []struct {
		file   string
		as     Request
		choice Choice
		want   string // the value, or part of the error
	}{
		{"x\n1\n\"\"\n3\n", number, "", "[1,-1,3]"},
		{"x\n1\n\"\"\n", number, Skip, "[1,-1]"},
		{"x\n1\n\"\"\n3\n", Vector[int8]("x"), "", "row 1 (line 3): the value is null"},
		{"x\r\n1\r\n\r\n3\r\n", Vector[int8]("x"), "", "line 3 is empty"},
		{"x\n\n3\n", number, "", "line 2 is empty"},
		{"\nx\n1\n\n\n", number, "", "[1]"},
		{"x\n\n1\n\n\n3\n\n", number, Keep, "[-1,1,-1,-1,3,-1]"},
		{"x\n1\n\n3\n", number, Skip, "[1,3]"},
		{"x,y\n1,2\n,\n", number, "", "line 3 is empty"},
		{"x,y\n1,2\n\n,\n3,4", number, Keep, "[1,-1,3]"},
		{"x,y\n1,2\n,\n3,4", number, Skip, "[1,3]"},
		{"y,x\n\"a\"\"\r\n\",\"\"\n\"\",\"\"\n", text, "", "[[],[]]"},
		{"y,x\n\"a\r\nb\",a\n\"\",\n", text, "", "row 1 (line 4): the value is null"},
	} {
		got, err := load(tempFile(t, "t.csv", []byte(c.file)), c.as, Options{EmptyRows: c.choice})
		assertOutcome(t, c.want, got, err, c.file)
	}
}

func TestTakingAllColumnsTakesOnlyData(t *testing.T) {
	for file, want := range map[string]string{
		",a,b\n7,1,2\n":                        "[[1,2]]",
		"a;b\n1;2\n":                           "[[1,2]]",
		",0,1\n7,1,2\n":                        "[[1,2]]",
		",Unnamed: 0,a,b\n7,8,1,2\n":           "[[1,2]]",
		"2024-01-01,1\n2024-01-02,2\n":         "--no-header",
		"2024-01-01\n2024-01-02\n":             "--no-header",
		"true,false\ntrue,true\n":              "--no-header",
		",5,6\n1,2,3\n":                        "--no-header",
		"\"[1,2]\"\n\"[3,4]\"\n":               "--no-header",
		"a\x00,\x00b\x00\n\x001\x00,\x002\x00": "--encoding utf-16le",
	} {
		got, err := load(tempFile(t, "t.csv", []byte(file)), Matrix[int64](), Options{})
		assertOutcome(t, want, got, err, file)
	}
	got, err := load(tempFile(t, "t.csv", []byte("2024-01-01,2024-01-02\n1,2\n")), Vector[int8]("2024-01-02"), Options{})
	assertOutcome(t, "[2]", got, err, "a date as a name")
}

func TestSpacesAreTextUnlessTheHeaderHasThemToo(t *testing.T) {
	for file, want := range map[string]string{
		"n, x\n1, a\n2,\" a\"\n": "[[97],[32,97]]",
		"n,x\n1, a \n":           "[[32,97,32]]",
	} {
		got, err := load(tempFile(t, "t.csv", []byte(file)), List[uint8]("x"), Options{})
		assertOutcome(t, want, got, err, file)
	}
}

func TestTextMustBeInItsEncoding(t *testing.T) {
	path := tempFile(t, "t.csv", []byte("name,n,s\xfc\nZo\xeb,1,2\n"))
	for _, c := range []struct {
		as       Request
		encoding encoding.Encoding
		want     string
	}{
		{Vector[int8]("n"), nil, "[1]"},
		{List[uint8]("name"), nil, "--encoding"},
		{Vector[int8]("sü"), nil, "--encoding"},
		{List[uint8]("name"), charmap.Windows1252, "[[90,111,195,171]]"},
		{List[uint8]("name"), unicode.UTF8, "--encoding"},
	} {
		got, err := load(path, c.as, Options{Encoding: c.encoding})
		assertOutcome(t, c.want, got, err, c.as.Columns[0])
	}
}

func TestCellsSurviveTheCutsBetweenBlocks(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{"a", "é", `"`, ",", "\n", "\n\n", " ", "0123456789"}
	for _, useCRLF := range []bool{false, true} {
		var file bytes.Buffer
		w := csv.NewWriter(&file)
		w.UseCRLF = useCRLF
		want, row := []string{}, []string{"x", "y"}
		for file.Len() < 2<<20 {
			require.NoError(t, w.Write(row))
			for row[0] = "a"; random.IntN(8) > 0; {
				row[0] += pieces[random.IntN(len(pieces))]
			}
			want = append(want, strings.ReplaceAll(row[0], "\n", map[bool]string{false: "\n", true: "\r\n"}[useCRLF]))
		}
		w.Flush()
		got, err := Read[string](tempFile(t, "t.csv", file.Bytes()), "x")
		require.NoError(t, err)
		assert.True(t, slices.Equal(want[:len(want)-1], got))

		lines := bytes.Count(file.Bytes(), []byte("\n"))
		_, err = Read[string](tempFile(t, "t.csv", append(file.Bytes(), `"a"b,y`...)), "x")
		assert.ErrorContains(t, err, fmt.Sprintf("row %d (line %d): text follows the quote", len(got), lines+1))
	}
}

func TestALateRowDecidesForTheWholeColumn(t *testing.T) {
	const rows = 100_000 // several blocks
	for _, c := range []struct{ early, late, want string }{
		{"01/02/1970", "13/02/1970", "[2678400,"},
		{"01/02/1970", "02/13/1970", "[86400,"},
		{"01/02/1970", "02/02/1970", "--date-order"},
		{"1.000", "2,0", "[1000,"},
		{"1,000", "2,0", "[1,"},
		{"1,000", "2", "--decimal-comma"},
		{"1970-01-01", "7", "plain number"},
	} {
		file := "x;y\n" + strings.Repeat(c.early+";padding\n", rows) + c.late + ";\n"
		got, err := load(tempFile(t, "t.csv", []byte(file)), Vector[int32]("x"), Options{})
		assertOutcome(t, c.want, got[:strings.Index(got, ",")+1], err, c.late)
	}
}

func TestCellsAsPeopleTypeThem(t *testing.T) {
	const noon = `["2024-03-13T12:00:00Z"]`
	for as, cells := range map[elem.Type]map[string]string{
		elem.F64: {"1.234,5": "[1234.5]", "1 234.5": "[1234.5]", "1,234,567": "[1234567.0]", "(3)": "[-3.0]", "−３": "[-3.0]", "1,2,3": "not a number"},
		elem.Time: {
			"13.03.2024 12:00": noon, "3/13/2024 12:00 PM": noon, "13 Mar 2024 13:00+01": noon, "March 13, 2024 12:00 UTC": noon, "20240313T1200": noon,
			"2024-02-30": "not a date of the calendar", "13/03/24": "two digits", "2024-03-13 12:00 EST": "not a time", "1710331200": "unit: ms",
		},
		elem.Bool: {"YES": "[true]", "f": "[false]", "2": "out of range"},
	} {
		for cell, want := range cells {
			got, err := load(tempFile(t, "t.tsv", []byte("x\ty\n"+cell+"\t1\n")), from(dense(as, 1), "x"), Options{})
			assertOutcome(t, want, got, err, cell)
		}
	}
}
