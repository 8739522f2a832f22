// Kmeans clusters points, and lists the members of each cluster, as the index of an IVF search does.
// The points and the centres stay on the device from round to round.
//
// A round takes 7 launches for up to 256 centres.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
)

// round is one round of Lloyd's algorithm.
type round struct {
	*graph.Graph
	moved   graph.Value[float32] // the new centres
	members graph.Value[int64]   // for each old centre, the points nearest to it
}

func newRound(k, dims int) round {
	g := graph.New()
	points, centres := graph.Input[float32](g, "points", "n", dims), graph.Input[float32](g, "centres", k, dims)
	n, zero := points.Len(), points.Const(0)

	gaps := points.Reshape(n, 1, dims).Sub(centres)
	nearest := gaps.Mul(gaps).Sum(graph.Axis(-1)).ArgMin(graph.Axis(-1))
	members := g.Iota(n).GroupInto(nearest, k)

	sums := graph.Full(zero, k, dims).ScatterAdd(nearest, points)
	sizes := graph.Cast[float32](members.Lengths()).Reshape(k, 1)
	moved := graph.Where(sizes.Gt(zero), sums.Div(sizes), centres)
	return round{g, graph.Output("moved", moved), graph.Output("members", members)}
}

// clusters is the outcome of the last round. Cluster i holds the points members[offsets[i]:offsets[i+1]].
type clusters struct {
	centres          []float32
	members, offsets []int64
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

	res, err := prog.Run(ctx, exec.BindBuffer("points", points), exec.BindArray("centres", exec.ArrayOf(coordinates[:k*dims], k, dims)))
	for i := 1; i < rounds && err == nil; i++ {
		previous := res
		res, err = prog.Run(ctx, exec.BindBuffer("points", points), exec.BindOutput("centres", previous, "moved"))
		previous.Close()
	}
	if err != nil {
		return clusters{}, err
	}
	defer res.Close()
	return r.read(res)
}

func (r round) read(res *exec.Result) (clusters, error) {
	members, offsets, err := exec.ReadList(res, r.members)
	if err != nil {
		return clusters{}, err
	}
	centres, err := exec.Read(res, r.moved)
	return clusters{centres, members, offsets[0]}, err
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
	for i := range len(found.offsets) - 1 {
		fmt.Printf("%.2f %v\n", found.centres[2*i:2*i+2], found.members[found.offsets[i]:found.offsets[i+1]])
	}
}
