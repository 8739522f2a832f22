package examples_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weft/weft/internal/kerneltest"
	"github.com/weft/weft/pipeline"
)

func TestKernelsCompileWithNoWarningOrSpill(t *testing.T) {
	files, err := pipelines.ReadDir(".")
	require.NoError(t, err)
	for _, file := range files {
		t.Run(file.Name(), func(t *testing.T) {
			t.Parallel()
			text, err := pipelines.ReadFile(file.Name())
			require.NoError(t, err)
			p, err := pipeline.Parse(file.Name(), text)
			require.NoError(t, err)
			kerneltest.Compile(t, p.Graph)
		})
	}
}
