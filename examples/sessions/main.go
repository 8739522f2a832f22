// Sessions splits an event log, sorted by user and time, wherever the user changes or pauses for too long.
// Finding the sessions, counting their events and adding up what each spent take 1 launch.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
)

type events struct{ user, time, cents []int64 }

type sessions struct{ events, cents []int64 }

type summary struct {
	*graph.Graph
	user, time, cents, pause graph.Value[int64]
	events, spent            graph.Value[int64]
}

func newSummary() summary {
	g := graph.New()
	column := func(name string) graph.Value[int64] { return graph.Input[int64](g, name, "n") }
	user, time, cents := column("user"), column("time"), column("cents")
	pause := graph.Param[int64](g, "pause")

	starts := user.Ne(user.Shift(1)).Or(time.Sub(time.Shift(1)).Gt(pause))
	rows := cents.SplitWhere(starts)
	return summary{g, user, time, cents, pause, graph.Output("events", rows.Lengths()), graph.Output("spent", rows.Sum(graph.Axis(-1)))}
}

func summarise(ctx context.Context, dev *exec.Device, e events, pause int64) (sessions, error) {
	s := newSummary()
	prog, err := dev.Compile(s.Graph)
	if err != nil {
		return sessions{}, err
	}
	defer prog.Close()
	res, err := prog.Run(ctx, exec.Bind(s.user, e.user), exec.Bind(s.time, e.time), exec.Bind(s.cents, e.cents), exec.Set(s.pause, pause))
	if err != nil {
		return sessions{}, err
	}
	defer res.Close()
	counts, countsErr := exec.Read(res, s.events)
	spent, spentErr := exec.Read(res, s.spent)
	return sessions{counts, spent}, errors.Join(countsErr, spentErr)
}

func main() {
	dev, err := exec.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	e := events{user: []int64{1, 1, 1, 2, 2}, time: []int64{0, 5, 100, 101, 110}, cents: []int64{10, 20, 30, 40, 50}}
	found, err := summarise(context.Background(), dev, e, 30)
	if dev.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", found)
}
