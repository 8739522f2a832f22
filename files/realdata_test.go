package files

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/elem"
	"github.com/weft/weft/internal/testenv"
)

func TestFilesThatNumPyWrote(t *testing.T) {
	paths, err := filepath.Glob(testenv.Data(t, "npy/*"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		got, err := load(path, dense(elem.F32, 2), Options{})
		assert.NoError(t, err)
		assert.Equal(t, "[[0.0,1.5,0.0],[2.0,0.0,-3.0]]", got, path)
	}
}

func TestRealColumns(t *testing.T) {
	for _, c := range []struct {
		source       string
		as           Request
		start, fault string
	}{
		{"parquet/alltypes_plain.parquet:id", dense(elem.I8, 1), "[4,5,6,7,2,3,0,1]", ""},
		{"parquet/alltypes_plain.parquet:timestamp_col", dense(elem.I64, 1), "[1235865600,", ""},
		{"parquet/list_columns.parquet:int64_list", filled(list(elem.I32, 1), 0), "[[1,2,3],[0,1],[4]]", ""},
		{"parquet/list_columns.parquet:int64_list", list(elem.I32, 1), "", `column "int64_list": row 1, item 0: the value is null`},
		{"parquet/hadoop_lz4_compressed.parquet:c1", dense(elem.Str, 1), `["abc","def",`, ""},
		{"parquet/unknown-logical-type.parquet:column with unknown type", dense(elem.Str, 1), `["unknown string 1",`, ""},
		{"parquet/datapage_v2_empty_datapage.snappy.parquet", filled(dense(elem.I8, 1), 7), "[7]", ""},
		{"parquet/old_list_structure.parquet:a", list(elem.I8, 2), "[[[1,2],[3,4]]]", ""},
		{"parquet/int96_from_spark.parquet", filled(dense(elem.Time, 1), 0), `["2024-01-01T20:34:56.123456Z","2024-01-01T01:00:00Z","9999-12-31T03`, ""},
		{"cms/events.parquet:MET.pt", dense(elem.F32, 1), "[22.177032,", ""},
		{"parquet/single_nan.parquet", dense(elem.F64, 1), "", "row 0: the value is null"},
		{"birdstrikes.csv:speed ias in knots", filled(dense(elem.I16, 1), 0), "[300,200,", ""},
		{"birdstrikes.csv:speed ias in knots", dense(elem.I16, 1), "", "no fill"},
	} {
		file, column, _ := strings.Cut(c.source, ":")
		got, err := load(testenv.Data(t, file), from(c.as, named(column)...), Options{})
		if c.fault != "" {
			assert.ErrorContains(t, err, c.fault)
			continue
		}
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(got, c.start), "%s: %.80s", c.source, got)
	}
}
