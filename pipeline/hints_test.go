package pipeline

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNumPysNamesGetATrueHintOrNone(t *testing.T) {
	for name, want := range map[string]string{
		"cumsun": `; did you mean "cumsum"?`, "amax": `; did you mean "max"?`, "uint8": `; did you mean "u8"?`,
		"square": "; write square(x) as x * x",
		// Each is a letter or two from an operation that does something else.
		"sinc": listAdvice, "cov": listAdvice, "fmod": listAdvice, "nanargmax": listAdvice, "arctanh": listAdvice,
	} {
		assert.Equal(t, want, Hint(name), name)
	}
}

func TestHintsNameWhatExists(t *testing.T) {
	for name, own := range synonyms {
		assert.True(t, callable[name] == nil && callable[own] != nil, name)
	}
	const document = `
inputs: {x: "f64[n]", y: "f64[n]", mask: "bool[n]", m: "f64[n, n]", w: "f64[n, n]", a: f64, b: f64, k: i64}
steps: {result: %q}
outputs: [result]`
	for call, advice := range equivalents {
		name, _, _ := strings.Cut(call, "(")
		assert.Nil(t, callable[name], name)
		expression, _, _ := strings.Cut(advice, ";")
		_, err := Parse("hint.yaml", fmt.Appendf(nil, document, expression))
		assert.NoError(t, err, call)
	}
}
