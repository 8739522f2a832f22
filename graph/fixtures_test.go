package graph_test

import (
	"github.com/weft/weft/graph"
	"github.com/weft/weft/internal/graphtest"
)

type (
	sample = *graphtest.Graph
	expr   = graph.Expr
	ints   = graph.Value[int64]
)

const last = graph.Axis(-1)

func scalar(g sample, data string) ints { return graphtest.Array[int64](g, 0, data) }
func vector(g sample, data string) ints { return graphtest.Array[int64](g, 1, data) }
func matrix(g sample, data string) ints { return graphtest.Array[int64](g, 2, data) }
func list(g sample, data string) ints   { return graphtest.List[int64](g, 1, data) }
func nested(g sample, data string) ints { return graphtest.List[int64](g, 2, data) }

func above(x ints, limit int64) graph.Value[bool] { return x.Gt(limit) }
func positive(x ints) ints                        { return x.Filter(above(x, 0)) }
