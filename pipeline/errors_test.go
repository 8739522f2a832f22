package pipeline_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weft/weft/pipeline"
)

func errorIn(t *testing.T, text string) *pipeline.Error {
	t.Helper()
	_, err := pipeline.Parse("p.yaml", []byte(text))
	var located *pipeline.Error
	require.ErrorAs(t, err, &located)
	return located
}

// assertError checks the message for a document in which § marks the place of the error.
func assertError(t *testing.T, marked, message string) {
	t.Helper()
	before, _, _ := strings.Cut(marked, "§")
	lines := strings.Split(before, "\n")
	err := errorIn(t, strings.Replace(marked, "§", "", 1))
	assert.Contains(t, err.Message, message, marked)
	assert.Equal(t, [2]int{len(lines), len([]rune(lines[len(lines)-1])) + 1}, [2]int{err.Line, err.Column}, "%v", err)
}

func TestAnErrorShowsItsPlaceAndItsLine(t *testing.T) {
	err := errorIn(t, "inputs:\r\n  x: f32[n]\r\nsteps:\r\n  y: 1 + cumsun(x)\r\noutputs: [y]\r\n")
	assert.EqualError(t, err, `p.yaml:4:10: step y: unknown operation "cumsun"; did you mean "cumsum"?
      y: 1 + cumsun(x)
             ^`)
}

func TestALongLineIsCutAroundTheError(t *testing.T) {
	err := errorIn(t, withStep(strings.Repeat("x + ", 1000)+"oops"))
	assert.Contains(t, err.Error(), "x + oops\n")
	assert.Less(t, len(err.Error()), 400)
}

var documentErrors = map[string]string{
	"§":                                                     "the document is empty",
	"§- a":                                                  "expected a mapping with the keys name,",
	"§input: {}":                                            `did you mean "inputs"?`,
	"§steps: {a: 1}":                                        `has no "outputs"`,
	"outputs: §[]":                                          "at least one output",
	"outputs: §a":                                           "expected a list of names",
	"steps: {total: 1}\noutputs: [§totl]":                   `did you mean "total"?`,
	"steps: {a: 1}\noutputs: [a, §a]":                       "listed twice",
	"outputs: [a]\n---\n§a":                                 "a file holds one pipeline",
	"inputs:\n  x: §float32[n]":                             `did you mean "f32"?`,
	"inputs:\n  x: list<§i33>   ":                           `unknown type "i33"`,
	"inputs:\n  x: §list<f32":                               "is not a type",
	"inputs:\n  x: §list<f32[3, 3]>":                        "not matrices",
	"inputs:\n  x: §f32[n + 1]":                             "a dimension is a name or a size",
	"inputs: {x: f32§[n]}":                                  "needs quotes around a value that holds brackets",
	"inputs:\n  x: {type: f32, §fil: 0}":                    `did you mean "fill"?`,
	"inputs:\n  x: §{fill: 0}":                              `"type" is missing`,
	"inputs:\n  x: {type: i8, fill: §300}":                  "out of range",
	"inputs:\n  §my-x: f32":                                 "cannot be a name",
	"inputs:\n  §x: u8[1,1,1,1,1,1,1,1,1]\noutputs: [x]":    "at most 8 dimensions",
	"params:\n  p: §f32[n]":                                 "a parameter is a scalar",
	"params:\n  p: {type: i32, default: §0.5}":              "default",
	"params: {p: f32}\nsteps:\n  §a, p: 1":                  "already defined on line 1",
	"steps:\n  a: 1\n  §a: 2":                               "already defined",
	"steps:\n  a: §*nowhere":                                "no anchor",
	"steps:\n  §<<: {a: 1}":                                 "cannot merge",
	"steps:\n  a: §scan(lambda a, b: a + b, x)":             "needs quotes",
	"steps:\n  §a: a + 1\noutputs: [a]":                     `step "a" uses itself`,
	"steps:\n  z: b\n  §a: b\n  b: c\n  c: a\noutputs: [z]": `use each other: "a", "b", "c"`,
	"expect: {§launch: 1}":                                  `did you mean "launches"?`,
	"expect: {launches: §-1}":                               "a number of launches",
}

func TestErrorsInTheDocument(t *testing.T) {
	for marked, message := range documentErrors {
		assertError(t, marked, message)
	}
}

func withStep(text string) string {
	return "inputs:\n  x: f32[n]\n  small: i8[n]\n  rows: list<i32>\nsteps:\n  y: " + text + "\noutputs: [y]\n"
}

var stepErrors = map[string]string{
	"x + §smal":                       `did you mean "small"?`,
	"  'x +   §z'  # z":               `unknown name "z"`,
	`"x + \t §z"`:                     `unknown name "z"`,
	"|\n    x +  # é\n    (x * §z)":   `unknown name "z"`,
	">\n    x +\n    §z":              `unknown name "z"`,
	"x + §sum":                        "sum is an operation",
	"§arange(3)":                      `did you mean "iota"?`,
	"§float32(x)":                     `did you mean "f32"?`,
	"§np.sum(x)":                      "call it as sum(x, ...)",
	"§x.shape":                        "len(x)",
	"x *§* 2":                         "pow(x, 2)",
	"x §@ x":                          "sum(a * v, axis=-1)",
	"x§[:, 0]":                        "at most one index for each axis",
	"x[..., 1:, ::§nowhere]":          "unknown name",
	"x§[1, 0]":                        "one index for each axis",
	"0 < x §< 1":                      "do not chain",
	"§x if n else 0":                  "where(condition, a, b)",
	"sum(x, §axes=0)":                 `did you mean "axis"?`,
	"sum(x, axis=0, §x)":              "without a name follows",
	"sum(x, §x=x)":                    "given twice",
	"len(x, §x)":                      "too many arguments for len(x)",
	"§shift(x)":                       "needs the argument k",
	"§sum(x, axis=n)":                 "known when the pipeline loads",
	"§sum(x, axis=1)":                 "axis 1 is out of range",
	"§cumsum(x, reverse=1)":           "True or False",
	"sum(x, §dtype=int64)":            `did you mean "i64"?`,
	`§searchsorted(x, x, side="top")`: `one of ["left" "right"]`,
	"§ragged(x)":                      "exactly one of",
	"small §+ 300":                    "300 is out of range for i8",
	"§shift(small, 1, fill=0.5)":      "does not fit in i8",
	"x §& 1":                          "does not take f32",
	"x §== 'a'":                       "str and f32 do not mix",
	"rows§[rows]":                     "take_along_axis",
	"§run_lengths(x)":                 "names 1 results, but gives 2",
	"§pow(pow(9, 300), 1000)":         "over 1024 bits",

	`"§scan(lambda a, b: a + b * 0.5, small, identity=0)"`: "does not fit in i8",
	`"§scan(lambda a, b: a[0], (x, x), identity=(0, 0))"`:  "has 1 fields, and x has 2",
	`"scan(lambda a, b: a§[2], (x, x), identity=(0, 0))"`:  "numbered 0 to 1",
	`"scan(§lambda a: a, x, identity=0)"`:                  "two parameters",
	`"reduce(lambda a, b: a + §sum(b), x, identity=0)"`:    "only element-wise",
}

func TestErrorsInAStep(t *testing.T) {
	for marked, message := range stepErrors {
		assertError(t, withStep(marked), message)
	}
}

func TestAStepThatNoOutputNeedsIsStillChecked(t *testing.T) {
	assertError(t, "steps:\n  a: 1\n  b: §c\noutputs: [a]", `unknown name "c"`)
}

func lines(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i+1, i)
	}
	return text.String()
}

func TestDocumentsPastALimitAreRefused(t *testing.T) {
	long := strings.Repeat("1 + ", 10_000) + "1"
	for name, text := range map[string]string{
		"bytes":         "# " + strings.Repeat(".", pipeline.MaxBytes),
		"entries":       "steps:\n" + lines(pipeline.MaxEntries, "  s%d: s%d"),
		"list items":    "outputs: [" + strings.Repeat("a,", pipeline.MaxEntries+1) + "]",
		"brackets":      strings.Repeat("[", 100_000),
		"block nesting": strings.Repeat("- ", 100_000),
		"key":           strings.Repeat("k", 1000) + ": 1",
		"expression":    withStep(long + " + " + long),
		"aliases":       "steps:\n  s0: &long " + long + "\n" + lines(100, "  s%d: *long # %d"),
		"list levels":   "inputs:\n  x: " + strings.Repeat("list<", 99) + "u8" + strings.Repeat(">", 99),
	} {
		assert.Contains(t, errorIn(t, text).Message, "the limit of", name)
	}
}

func TestNestedAliasesAreNeverWrittenOut(t *testing.T) {
	text := "steps:\n  a0: &a0 [x, x]\n" + lines(60, "  a%[1]d: &a%[1]d [*a%[2]d, *a%[2]d]")
	assert.Contains(t, errorIn(t, text).Message, "expected an expression")
}

// fuzz checks that text gives a graph or a located error, and above all no panic.
func fuzz(t *testing.T, text string) {
	p, err := pipeline.Parse("p.yaml", []byte(text))
	if err != nil {
		require.NotEmpty(t, errorIn(t, text).Error())
		return
	}
	_, err = p.Graph.Module()
	require.NoError(t, err)
}

func FuzzDocuments(f *testing.F) {
	f.Add(fullDocument)
	for marked := range documentErrors {
		f.Add(strings.Replace(marked, "§", "", 1))
	}
	f.Fuzz(fuzz)
}

func FuzzSteps(f *testing.F) {
	for marked := range stepErrors {
		f.Add(strings.Trim(strings.Replace(marked, "§", "", 1), `"`))
	}
	for _, family := range pipeline.Families() {
		for _, op := range family.Operations {
			f.Add(op.Example)
		}
	}
	f.Fuzz(func(t *testing.T, step string) { fuzz(t, withStep(fmt.Sprintf("%q", step))) })
}
