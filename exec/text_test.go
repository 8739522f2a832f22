package exec_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/testdevice"
)

func Example_textAndTimes() {
	g := graph.New()
	city, seen := graph.Input[string](g, "city", "n"), graph.Input[time.Time](g, "seen", "n")
	prefix := graph.ParamOr(g, "prefix", "B")
	wanted := city.StartsWith(prefix).And(seen.Ge("2024-03-01"))
	cities, months := graph.Output("cities", city.Filter(wanted)), graph.Output("months", seen.Filter(wanted).FloorTime("1mo"))

	dev := must(exec.Open("auto"))
	defer dev.Close()
	day := func(month time.Month) time.Time { return time.Date(2024, month, 15, 0, 0, 0, 0, time.UTC) }
	res := must(must(dev.Compile(g)).Run(context.Background(),
		exec.Bind(city, []string{"Bern", "Oslo", "Bergen"}), exec.Bind(seen, []time.Time{day(1), day(4), day(5)})))
	defer res.Close()
	fmt.Println(must(exec.Read(res, cities)), must(exec.Read(res, months)))
	// Output: [Bergen] [2024-05-01 00:00:00 +0000 UTC]
}

func TestTextAndTimesPassBetweenRuns(t *testing.T) {
	g := graph.New()
	words, word, when := graph.List[string](g, "words", 1), graph.Param[string](g, "word"), graph.Param[time.Time](g, "when")
	rest, first := graph.Output("rest", words.Filter(words.Ne(word))), graph.Output("first", words.Flatten().Take(1))
	hour := graph.Output("hour", when.FloorTime("1h"))
	prog := must(testdevice.CPU(t).Compile(g))

	noon := time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
	once := must(prog.Run(t.Context(), exec.BindList(words, []string{"a", "bb", "", "a", "c"}, []int32{0, 2, 5}),
		exec.Set(word, "a"), exec.Set(when, noon.Add(time.Minute).In(time.FixedZone("", 1800)))))
	defer once.Close()
	assert.Equal(t, "[[bb] [ c]]", must(exec.ReadRows(once, rest)).String())
	assert.Equal(t, "bb", must(exec.ReadScalar(once, first)))
	assert.Equal(t, []int{2}, must(exec.ShapeOf(once, rest)))
	assert.Empty(t, must(exec.ShapeOf(once, first)))

	twice := must(prog.Run(t.Context(), exec.BindFrom(words, once, rest), exec.BindFrom(word, once, first), exec.BindFrom(when, once, hour)))
	defer twice.Close()
	assert.Equal(t, []string{"", "c"}, must(exec.ReadRows(twice, rest)).Row(1))
	assert.Equal(t, noon, must(exec.ReadScalar(twice, hour)))
}

func TestTextAndTimesAreNotBoundAsWhatTheyAreMadeOf(t *testing.T) {
	g := graph.New()
	graph.Output("y", graph.Input[string](g, "name", "n").Filter(graph.Input[time.Time](g, "when", "n").Gt(time.Unix(0, 0))))
	prog := must(testdevice.CPU(t).Compile(g))
	name, when := exec.BindArray("name", exec.ArrayOf([]string{"a"})), exec.BindArray("when", exec.ArrayOf([]time.Time{{}}))
	for want, bindings := range map[string][]exec.Binding{
		"a 1-dimensional array of str, but the data is a 1-level list of u8": {when, exec.BindArray("name", exec.ListOf([]byte{1}, []int32{0, 1}))},
		"a 1-dimensional array of str, but the data is a scalar str":         {when, exec.BindArray("name", exec.ScalarOf("a"))},
		"array of time, but the data is a 1-dimensional array of i64":        {name, exec.BindArray("when", exec.ArrayOf([]int64{1}))},
		"dimension n has length 2 here, but length 1 in when":                {when, exec.BindArray("name", exec.ArrayOf([]string{"", ""}))},
	} {
		_, err := prog.Run(t.Context(), bindings...)
		require.ErrorContains(t, err, want)
	}
}
