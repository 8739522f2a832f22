package arrowio_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/arrowio"
	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/testdevice"
)

var int32s = arrow.PrimitiveTypes.Int32

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func fromJSON(dt arrow.DataType, text string) arrow.Array {
	arr, _, err := array.FromJSON(memory.DefaultAllocator, dt, strings.NewReader(text))
	return must(arr, err)
}

func Example() {
	g := graph.New()
	x := graph.List[int32](g, "x", 1)
	doubled := graph.Output("doubled", x.Add(x))

	device := must(exec.Open("auto"))
	defer device.Close()
	program := must(device.Compile(g))

	rows := fromJSON(arrow.ListOf(int32s), `[[1, 2], [], [3]]`)
	result := must(program.Run(context.Background(), must(arrowio.Bind(x, rows))))
	defer result.Close()
	fmt.Println(must(arrowio.Read(result, doubled)))
	// Output: [[2 4] [] [6]]
}

func TestASlicedListSharesItsValuesBothWays(t *testing.T) {
	whole := fromJSON(arrow.ListOf(int32s), `[[1], [2, 3], [4], [5]]`).(*array.List)
	a, err := arrowio.Import[int32](array.NewSlice(whole, 1, 3))
	require.NoError(t, err)
	values := must(exec.Elements[int32](a))
	assert.Equal(t, []int32{2, 3, 4}, values)
	assert.Same(t, &whole.ListValues().(*array.Int32).Int32Values()[1], &values[0])

	back := must(arrowio.Export(a)).(*array.List)
	assert.Equal(t, "[[2 3] [4]]", back.String())
	assert.Same(t, &values[0], &back.ListValues().(*array.Int32).Int32Values()[0])
}

func TestTheArrowTypeGivesTheAxes(t *testing.T) {
	assert.Equal(t, []int{1, 2}, must(arrowio.Import[float32](fromJSON(arrow.FixedSizeListOf(2, int32s), `[[1, 2]]`))).Shape)
	assert.Equal(t, exec.ListOf([]byte("abc"), []int32{0, 1, 3}), must(arrowio.Import[uint8](fromJSON(arrow.BinaryTypes.String, `["a", "bc"]`))))
}

func TestTextAndTimesPassThroughARun(t *testing.T) {
	g := graph.New()
	name, day := graph.Input[string](g, "name", "n"), graph.Input[time.Time](g, "day", "n")
	names, days := graph.Output("names", name.Filter(day.Gt("1970-01-02"))), graph.Output("days", day)
	program := must(testdevice.CPU(t).Compile(g))
	for _, text := range []arrow.DataType{arrow.BinaryTypes.String, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.StringView} {
		sliced := array.NewSlice(fromJSON(text, `["cut", "a", "é"]`), 1, 3)
		dates := fromJSON(arrow.FixedWidthTypes.Date32, `["1970-01-01", "2024-03-01"]`)
		result := must(program.Run(t.Context(), must(arrowio.Bind(name, sliced)), must(arrowio.Bind(day, dates))))
		assert.Equal(t, `["é"]`, must(arrowio.Read(result, names)).String())
		assert.Equal(t, "2024-03-01T00:00:00Z", must(arrowio.Read(result, days)).ValueStr(1))
		result.Close()
	}
	filled := must(arrowio.ImportOr(fromJSON(arrow.BinaryTypes.String, `["a", null]`), "none"))
	assert.Equal(t, []string{"a", "none"}, must(exec.Elements[string](filled)))
}

func TestNullsAreErrorsUnlessFilled(t *testing.T) {
	arr := fromJSON(int32s, `[1, null]`)
	_, err := arrowio.Import[int32](arr)
	assert.ErrorContains(t, err, "row 1: the value is null")
	assert.Equal(t, exec.ArrayOf([]int32{1, 7}), must(arrowio.ImportOr[int32](arr, 7)))
	assert.Zero(t, arr.(*array.Int32).Value(1), "the caller's memory is left alone")
}

func TestMistakesAreErrors(t *testing.T) {
	_, err := arrowio.Import[int8](nil)
	assert.ErrorIs(t, err, exec.ErrInvalid)
	_, err = arrowio.Export(exec.Array{})
	assert.Error(t, err)
	_, err = arrowio.Export(exec.ListOf([]int8{1}, []int32{0, 5}))
	assert.Error(t, err)
}
