// Bfs searches a graph breadth first. The loop is in Go, and the edges, the frontier and the distances
// stay on the device: only the size of each frontier comes back.
//
// A step takes 4 launches.
package main

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
	"github.com/weft/weft/primitives"
)

const unreached = -1

// state is what one step hands to the next.
type state struct {
	frontier  graph.Value[int64]
	distances graph.Value[int32]
}

// step moves the frontier on by one edge.
type step struct {
	*graph.Graph
	edges, level  graph.Value[int32]
	before, after state
	size          graph.Value[int64] // of the next frontier
}

func newStep() step {
	g := graph.New()
	edges, frontier := graph.List[int32](g, "edges", 1), graph.Input[int64](g, "frontier", "size")
	distances, level := graph.Input[int32](g, "distances", "vertices"), graph.Param[int32](g, "level")

	neighbours := edges.Take(frontier).Flatten()
	fresh := neighbours.Filter(distances.Take(neighbours).Eq(unreached))
	updated := graph.Output("distances", distances.Scatter(fresh, level))
	next := graph.Output("frontier", primitives.FlatNonzero(updated.Eq(level)))
	return step{g, edges, level, state{frontier, distances}, state{next, updated}, graph.Output("size", next.Len())}
}

// search returns each vertex's distance from start, and the size of each frontier.
// The edges from vertex v lead to targets[offsets[v]:offsets[v+1]].
func search(ctx context.Context, dev *exec.Device, targets, offsets []int32, start int64) (distances []int32, sizes []int64, err error) {
	s := newStep()
	prog, err := dev.Compile(s.Graph)
	if err != nil {
		return nil, nil, err
	}
	defer prog.Close()
	edges, err := dev.Upload(ctx, exec.ListOf(targets, offsets))
	if err != nil {
		return nil, nil, err
	}
	defer edges.Close()

	distances = slices.Repeat([]int32{unreached}, len(offsets)-1)
	distances[start] = 0
	frontier, known := exec.Bind(s.before.frontier, []int64{start}), exec.Bind(s.before.distances, distances)
	var res *exec.Result
	defer func() { res.Close() }()
	for size := int64(1); size > 0; {
		sizes = append(sizes, size)
		previous := res
		res, err = prog.Run(ctx, exec.BindTo(s.edges, edges), frontier, known, exec.Set(s.level, int32(len(sizes))))
		if previous.Close(); err != nil {
			return nil, nil, err
		}
		if size, err = exec.ReadScalar(res, s.size); err != nil {
			return nil, nil, err
		}
		frontier, known = exec.BindFrom(s.before.frontier, res, s.after.frontier), exec.BindFrom(s.before.distances, res, s.after.distances)
	}
	distances, err = exec.Read(res, s.after.distances)
	return distances, sizes, err
}

func main() {
	dev, err := exec.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	distances, sizes, err := search(context.Background(), dev, []int32{1, 2, 3, 3, 0, 2}, []int32{0, 2, 3, 4, 5, 6}, 0)
	if dev.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("distances:", distances)
	fmt.Println("frontiers:", sizes)
}
