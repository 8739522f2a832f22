package suggest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHintNamesTheNearestIfItIsNear(t *testing.T) {
	known := []string{"cummin", "cumsum", "x", "True"}
	assert.Equal(t, `; did you mean "cumsum"?`, Hint("cumsun", known))
	assert.Equal(t, `; did you mean "True"?`, Hint("true", known))
	assert.Empty(t, Hint("y", known))
	assert.Empty(t, Hint("median", known))
}
