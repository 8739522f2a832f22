// Bfs searches a graph breadth first. The whole search is one run, however many levels it has, and each level
// costs only the edges that leave it.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
)

const unreached = -1

type search struct {
	*graph.Graph
	edges, start graph.Value[int32]
	distances    graph.Value[int32]
	sizes        graph.Value[int64] // of each frontier
}

func newSearch() search {
	g := graph.New()
	edges, start := graph.List[int32](g, "edges", 1), graph.Param[int32](g, "start")

	frontier := start.Reshape(1)
	distances := graph.Full(start.Const(unreached), edges.Len()).Scatter(frontier, 0)
	finder := graph.Full(graph.Const[int64](g, 0), edges.Len())
	var sizes graph.Value[int64]
	g.Loop(graph.Loop{
		State:   []graph.Variable{&frontier, &distances, &finder},
		Collect: []graph.Variable{&sizes},
		While:   func(graph.Value[int64]) graph.Value[bool] { return frontier.Len().Gt(0) },
		Limit:   edges.Len(),
		Body: func(turn graph.Value[int64]) {
			sizes = frontier.Len()
			neighbours := edges.Take(frontier).Flatten()
			fresh := neighbours.Filter(distances.Take(neighbours).Eq(unreached))
			distances = distances.Scatter(fresh, graph.Cast[int32](turn.Add(1)))

			// Of several edges that find one vertex, only the last puts it in the frontier.
			edge := g.Iota(fresh.Len())
			finder = finder.ScatterMax(fresh, edge)
			frontier = fresh.Filter(finder.Take(fresh).Eq(edge))
		},
	})
	return search{g, edges, start, graph.Output("distances", distances), graph.Output("sizes", sizes)}
}

// run returns each vertex's distance from start, and the size of each frontier.
// The edges from vertex v lead to targets[offsets[v]:offsets[v+1]].
func (s search) run(ctx context.Context, dev *exec.Device, targets, offsets []int32, start int32) (distances []int32, sizes []int64, err error) {
	prog, err := dev.Compile(s.Graph)
	if err != nil {
		return nil, nil, err
	}
	defer prog.Close()
	res, err := prog.Run(ctx, exec.BindArray("edges", exec.ListOf(targets, offsets)), exec.Set(s.start, start))
	if err != nil {
		return nil, nil, err
	}
	defer res.Close()
	distances, distancesErr := exec.Read(res, s.distances)
	sizes, sizesErr := exec.Read(res, s.sizes)
	return distances, sizes, errors.Join(distancesErr, sizesErr)
}

func main() {
	dev, err := exec.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	distances, sizes, err := newSearch().run(context.Background(), dev, []int32{1, 2, 3, 3, 0, 2}, []int32{0, 2, 3, 4, 5, 6}, 0)
	if dev.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("distances:", distances)
	fmt.Println("frontiers:", sizes)
}
