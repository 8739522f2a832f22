// Kmeans clusters points by Lloyd's algorithm until no centre moves, and lists the members of each cluster, as the
// index of an IVF search does. All the rounds are one run.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
)

// maxRounds ends a run in which rounding keeps a point going back and forth.
const maxRounds = 300

type kmeans struct {
	*graph.Graph
	points, centres graph.Value[float32]
	members, rounds graph.Value[int64]
}

// newKMeans starts from the first k points.
func newKMeans(k, dims int) kmeans {
	g := graph.New()
	points := graph.Input[float32](g, "points", "n", dims)
	nearestOf := func(centres graph.Value[float32]) graph.Value[int64] {
		gaps := points.Reshape(points.Len(), 1, dims).Sub(centres)
		return gaps.Mul(gaps).Sum(graph.Axis(-1)).ArgMin(graph.Axis(-1))
	}

	centres, moving := points.Take(g.Iota(k)), graph.Const(g, true)
	rounds := g.Loop(graph.Loop{
		State: []graph.Variable{&centres, &moving},
		While: func(graph.Value[int64]) graph.Value[bool] { return moving },
		Turns: maxRounds,
		Body: func(graph.Value[int64]) {
			nearest := nearestOf(centres)
			sums := graph.Full(points.Const(0), k, dims).ScatterAdd(nearest, points)
			sizes := graph.Cast[float32](nearest.BinCount(k)).Reshape(k, 1)
			moved := graph.Where(sizes.Gt(0), sums.Div(sizes), centres)
			centres, moving = moved, moved.Ne(centres).Any()
		},
	})
	members := g.Iota(points.Len()).GroupInto(nearestOf(centres), k)
	return kmeans{g, points, graph.Output("centres", centres), graph.Output("members", members), graph.Output("rounds", rounds)}
}

type clusters struct {
	centres []float32
	members exec.List[int64] // a row of points for each cluster
	rounds  int64
}

// cluster finds k clusters of points, which have dims coordinates each.
func cluster(ctx context.Context, dev *exec.Device, coordinates []float32, dims, k int) (clusters, error) {
	m := newKMeans(k, dims)
	prog, err := dev.Compile(m.Graph)
	if err != nil {
		return clusters{}, err
	}
	defer prog.Close()
	res, err := prog.Run(ctx, exec.Bind(m.points, coordinates))
	if err != nil {
		return clusters{}, err
	}
	defer res.Close()
	centres, centresErr := exec.Read(res, m.centres)
	members, membersErr := exec.ReadRows(res, m.members)
	rounds, roundsErr := exec.ReadScalar(res, m.rounds)
	return clusters{centres, members, rounds}, errors.Join(centresErr, membersErr, roundsErr)
}

func main() {
	dev, err := exec.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	found, err := cluster(context.Background(), dev, []float32{0, 0, 1, 0, 9, 9, 0, 2, 8, 9, 10, 6}, 2, 2)
	if dev.Close(); err != nil {
		log.Fatal(err)
	}
	for i, members := range found.members.All() {
		fmt.Printf("%.2f %v\n", found.centres[2*i:2*i+2], members)
	}
	fmt.Println("rounds:", found.rounds)
}
