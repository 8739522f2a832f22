// Kmeans clusters points, and lists the members of each cluster, as the index of an IVF search does.
// The points and the centres stay on the device from round to round.
//
// A round takes 7 launches for up to 256 centres.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
)

// round is one round of Lloyd's algorithm.
type round struct {
	*graph.Graph
	points, centres graph.Value[float32]
	moved           graph.Value[float32] // the new centres
	members         graph.Value[int64]   // for each old centre, the points nearest to it
}

func newRound(k, dims int) round {
	g := graph.New()
	points, centres := graph.Input[float32](g, "points", "n", dims), graph.Input[float32](g, "centres", k, dims)
	n := points.Len()

	gaps := points.Reshape(n, 1, dims).Sub(centres)
	nearest := gaps.Mul(gaps).Sum(graph.Axis(-1)).ArgMin(graph.Axis(-1))
	members := g.Iota(n).GroupInto(nearest, k)

	sums := graph.Full(points.Const(0), k, dims).ScatterAdd(nearest, points)
	sizes := graph.Cast[float32](members.Lengths()).Reshape(k, 1)
	moved := graph.Where(sizes.Gt(0), sums.Div(sizes), centres)
	return round{g, points, centres, graph.Output("moved", moved), graph.Output("members", members)}
}

// clusters is the outcome of the last round.
type clusters struct {
	centres []float32
	members exec.List[int64] // a row of points for each cluster
}

// cluster starts from the first k points, which have dims coordinates each.
func cluster(ctx context.Context, dev *exec.Device, coordinates []float32, dims, k, rounds int) (clusters, error) {
	r := newRound(k, dims)
	prog, err := dev.Compile(r.Graph)
	if err != nil {
		return clusters{}, err
	}
	defer prog.Close()
	points, err := dev.Upload(ctx, exec.ArrayOf(coordinates, len(coordinates)/dims, dims))
	if err != nil {
		return clusters{}, err
	}
	defer points.Close()

	res, err := prog.Run(ctx, exec.BindTo(r.points, points), exec.Bind(r.centres, coordinates[:k*dims], k, dims))
	for i := 1; i < rounds && err == nil; i++ {
		previous := res
		res, err = prog.Run(ctx, exec.BindTo(r.points, points), exec.BindFrom(r.centres, previous, r.moved))
		previous.Close()
	}
	if err != nil {
		return clusters{}, err
	}
	defer res.Close()
	centres, centresErr := exec.Read(res, r.moved)
	members, membersErr := exec.ReadRows(res, r.members)
	return clusters{centres, members}, errors.Join(centresErr, membersErr)
}

func main() {
	dev, err := exec.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	found, err := cluster(context.Background(), dev, []float32{0, 0, 1, 0, 9, 9, 0, 2, 8, 9, 10, 6}, 2, 2, 5)
	if dev.Close(); err != nil {
		log.Fatal(err)
	}
	for i, members := range found.members.All() {
		fmt.Printf("%.2f %v\n", found.centres[2*i:2*i+2], members)
	}
}
