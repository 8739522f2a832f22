package files

import (
	"bytes"
	"encoding/base64"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/elem"
)

// arrowFiles returns an Arrow and a Parquet file with the given rows, which are JSON records.
func arrowFiles(t *testing.T, schema *arrow.Schema, rows string) []string {
	batch, _, err := array.RecordFromJSON(memory.NewGoAllocator(), schema, strings.NewReader(rows))
	require.NoError(t, err)
	var stream, table bytes.Buffer
	writer := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	require.NoError(t, errors.Join(writer.Write(batch), writer.Close()))

	// Arrow's Go writer has no durations. Python's stores integers, with their true type in the metadata.
	fields, columns := schema.Fields(), slices.Clone(batch.Columns())
	for i, field := range fields {
		if field.Type.ID() == arrow.DURATION {
			data := columns[i].Data()
			fields[i].Type = arrow.PrimitiveTypes.Int64
			columns[i] = array.MakeFromData(array.NewData(fields[i].Type, data.Len(), data.Buffers(), nil, data.NullN(), 0))
		}
	}
	stored := arrow.NewSchema(fields, new(schema.Metadata()))
	parquetWriter, err := pqarrow.NewFileWriter(stored, &table, nil, pqarrow.DefaultWriterProps())
	require.NoError(t, err)
	var header bytes.Buffer
	require.NoError(t, errors.Join(
		ipc.NewWriter(&header, ipc.WithSchema(schema)).Close(),
		parquetWriter.AppendKeyValueMetadata("ARROW:schema", base64.StdEncoding.EncodeToString(header.Bytes())),
		parquetWriter.Write(array.NewRecordBatch(stored, columns, batch.NumRows())),
		parquetWriter.Close(),
	))
	return []string{tempFile(t, "a.arrows", stream.Bytes()), tempFile(t, "a.parquet", table.Bytes())}
}

func arrowColumn(t *testing.T, dt arrow.DataType, value string) []string {
	return arrowFiles(t, arrow.NewSchema([]arrow.Field{{Name: "x", Type: dt, Nullable: true}}, nil), `[{"x":`+value+`},{"x":null}]`)
}

func TestOneDateIsOneNumberInEveryFile(t *testing.T) {
	npy := func(unit string, count int64) string {
		return tempFile(t, "a.npy", npyFile("'<M8["+unit+"]'", "False", "2,", string(elem.Bytes([]int64{count, math.MinInt64}))))
	}
	types := arrow.FixedWidthTypes
	for _, path := range slices.Concat(
		arrowColumn(t, types.Date32, `"2024-03-01"`), arrowColumn(t, types.Date64, `"2024-03-01"`),
		arrowColumn(t, types.Timestamp_s, "1709251200"), arrowColumn(t, types.Timestamp_ns, "1709251200000000000"),
		arrowColumn(t, arrow.BinaryTypes.String, `"2024-03-01"`), arrowColumn(t, types.Duration_ms, "1709251200000"),
		[]string{
			npy("D", 19783), npy("M", 650), npy("12h", 39566), npy("us", 1709251200e6),
			tempFile(t, "a.csv", []byte("x\n2024-03-01\n\"\"\n")), tempFile(t, "a.json", []byte(`["2024-03-01T01:00:00+01:00",null]`)),
		},
	) {
		for want, r := range map[string]Request{
			"[1709251200,-1]":    dense(elem.I64, 1),
			"[1709251200000,-1]": inUnit(dense(elem.I64, 1), time.Millisecond),
			"[19783,-1]":         inUnit(dense(elem.I32, 1), 24*time.Hour),
			"does not fit i32":   inUnit(dense(elem.I32, 1), time.Millisecond),
		} {
			got, err := load(path, filled(r, -1), Options{})
			assertOutcome(t, want, got, err, path)
		}
	}
}

func TestATimeIsNeverCutShort(t *testing.T) {
	for _, path := range arrowColumn(t, arrow.ListOf(arrow.FixedWidthTypes.Timestamp_ms), "[-1500]") {
		for want, r := range map[string]Request{
			`such as "unit: ms"`: list(elem.I64, 1),
			"[[-1.5],[]]":        list(elem.F64, 1),
			"[[-1500000],[]]":    inUnit(list(elem.I64, 1), time.Microsecond),
		} {
			got, err := load(path, filled(r, 0), Options{})
			assertOutcome(t, want, got, err, path)
		}
	}
	for _, path := range arrowColumn(t, arrow.FixedWidthTypes.Date32, `"9999-12-31"`) {
		_, err := load(path, filled(inUnit(dense(elem.I64, 1), time.Nanosecond), 0), Options{})
		assert.ErrorContains(t, err, "out of range")
	}
}

func TestAPandasIndexIsNoColumnOfAMatrix(t *testing.T) {
	var fields []arrow.Field
	for _, name := range []string{"a", "b", "id"} {
		fields = append(fields, arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int8})
	}
	pandas := arrow.MetadataFrom(map[string]string{"pandas": `{"index_columns": ["id", {"kind": "range"}]}`})
	for _, path := range arrowFiles(t, arrow.NewSchema(fields, &pandas), `[{"a":1,"b":2,"id":7}]`) {
		got, err := load(path, Matrix[int8](), Options{})
		assertOutcome(t, "[[1,2]]", got, err, path)
		got, err = load(path, Vector[int8]("id"), Options{})
		assertOutcome(t, "[7]", got, err, path)
	}
}

func TestFieldsOfStructsAreColumns(t *testing.T) {
	inner := arrow.StructOf(
		arrow.Field{Name: "pt", Type: &arrow.Decimal128Type{Precision: 9, Scale: 2}, Nullable: true},
		arrow.Field{Name: "tag", Type: arrow.BinaryTypes.String, Nullable: true},
	)
	schema := arrow.NewSchema([]arrow.Field{{Name: "one", Type: inner, Nullable: true}, {Name: "many", Type: arrow.ListOf(inner), Nullable: true}}, nil)
	rows := `[{"one":null,"many":[{"pt":"-1.25","tag":"a"},null]}, {"one":{"pt":"3","tag":"b"},"many":null}, {"one":{"pt":null,"tag":""},"many":[]}]`
	marks := func(r Request) Request { r.Missing = true; return r }
	text := func(r Request) Request { r.Fill = new(elem.Scalar{Type: elem.Str, Text: "?"}); return r }
	for _, path := range arrowFiles(t, schema, rows) {
		for want, r := range map[string]Request{
			"[9,3,9]":                     filled(Vector[int8]("one.pt"), 9),
			"[true,false,true]":           marks(Vector[int8]("one.pt")),
			`["?","b",""]`:                text(Vector[string]("one.tag")),
			"[[-1.25,0.0],[],[]]":         filled(List[float32]("many.pt"), 0),
			`[["a","?"],[],[]]`:           text(List[string]("many.tag")),
			"[false,true,false]":          marks(text(List[string]("many.tag"))),
			"row 0, item 1: the value is": marks(List[float32]("many.pt")),
			"has a fraction":              filled(List[int8]("many.pt"), 0),
			`are "one.pt", "one.tag"`:     Vector[int8]("one"),
		} {
			got, err := load(path, r, Options{})
			assertOutcome(t, want, got, err, path)
		}
	}
}

func TestEncodedAndUntypedArrowColumnsRead(t *testing.T) {
	for _, c := range []struct {
		dt          arrow.DataType
		value, want string
		as          Request
	}{
		{arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int8), "5", "[5,9]", dense(elem.I8, 1)},
		{arrow.Null, "null", "[9,9]", dense(elem.I8, 1)},
		{arrow.ListOf(arrow.Null), "[null]", "[[9],[]]", list(elem.I8, 1)},
	} {
		schema := arrow.NewSchema([]arrow.Field{{Name: "x", Type: c.dt, Nullable: true}}, nil)
		batch, _, err := array.RecordFromJSON(memory.NewGoAllocator(), schema, strings.NewReader(`[{"x":`+c.value+`},{"x":null}]`))
		require.NoError(t, err)
		var stream bytes.Buffer
		writer := ipc.NewWriter(&stream, ipc.WithSchema(schema))
		require.NoError(t, errors.Join(writer.Write(batch), writer.Close()))
		got, err := load(tempFile(t, "a.arrows", stream.Bytes()), filled(c.as, 9), Options{})
		assertOutcome(t, c.want, got, err, c.dt.String())
	}
}
