package primitives_test

import (
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/graphtest"
)

type (
	sample = *graphtest.Graph
	expr   = graph.Expr
)

const last = graph.Axis(-1)

func floats(g sample, rank int, data string) graph.Value[float32] {
	return graphtest.Array[float32](g, rank, data)
}

func rows(g sample, data string) graph.Value[float32] { return graphtest.List[float32](g, 1, data) }
