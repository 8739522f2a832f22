// Beam prunes a decoder's hypotheses: of each utterance's, it keeps those that score within a beam of the best.
//
// It takes 2 launches: one finds each row's best, and one filters the scores and their states together.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
)

// hypotheses holds those of utterance u from offsets[u] up to offsets[u+1].
type hypotheses struct {
	states  []int32
	scores  []float32
	offsets []int64
}

type pruning struct {
	*graph.Graph
	states, keptStates       graph.Value[int32]
	scores, keptScores, beam graph.Value[float32]
}

func newPruning() pruning {
	g := graph.New()
	states, scores := graph.Input[int32](g, "states", "n"), graph.List[float32](g, "scores", 1)
	beam := graph.Param[float32](g, "beam")

	keep := scores.Gt(scores.Max(graph.Axis(-1)).Sub(beam))
	keptStates := graph.Output("kept_states", states.Filter(keep.Flatten()))
	return pruning{g, states, keptStates, scores, graph.Output("kept_scores", scores.Filter(keep)), beam}
}

func prune(ctx context.Context, dev *exec.Device, all hypotheses, beam float32) (hypotheses, error) {
	p := newPruning()
	prog, err := dev.Compile(p.Graph)
	if err != nil {
		return hypotheses{}, err
	}
	defer prog.Close()
	res, err := prog.Run(ctx, exec.Bind(p.states, all.states), exec.BindList(p.scores, all.scores, all.offsets), exec.Set(p.beam, beam))
	if err != nil {
		return hypotheses{}, err
	}
	defer res.Close()
	states, statesErr := exec.Read(res, p.keptStates)
	scores, offsets, scoresErr := exec.ReadList(res, p.keptScores)
	if err := errors.Join(statesErr, scoresErr); err != nil {
		return hypotheses{}, err
	}
	return hypotheses{states, scores, offsets[0]}, nil
}

func main() {
	dev, err := exec.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	all := hypotheses{states: []int32{4, 9, 2, 7, 5}, scores: []float32{-1, -8, -2.5, -20, -11}, offsets: []int64{0, 3, 3, 5}}
	kept, err := prune(context.Background(), dev, all, 2)
	if dev.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", kept)
}
