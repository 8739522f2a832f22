// Beam decodes an utterance by a Viterbi beam search through a weighted graph, and traces the best path back.
// Both loops stay on the device, so the whole job is one run, however many frames it has.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"

	"github.com/weft/weft/exec"
	"github.com/weft/weft/graph"
)

// automaton is a graph whose paths start in state 0. The arcs that leave state s run from offsets[s] up to offsets[s+1].
type automaton struct {
	offsets, targets, labels []int32
	weights                  []float32 // logarithms of probabilities
}

// path is a label for each frame, and the logarithm of its probability.
type path struct {
	labels []int32
	score  float32
}

type (
	ints    = graph.Value[int32]
	indices = graph.Value[int64]
	floats  = graph.Value[float32]
)

type decoder struct {
	*graph.Graph
	targets, labels     ints
	weights, logp, beam floats
	bestLabels          ints
	bestScore           floats
}

func newDecoder() decoder {
	g := graph.New()
	d := decoder{
		Graph: g, targets: graph.List[int32](g, "targets", 1), labels: graph.Input[int32](g, "labels", "arcs"),
		weights: graph.Input[float32](g, "weights", "arcs"), logp: graph.Input[float32](g, "logp", "frames", "labels"),
		beam: graph.Param[float32](g, "beam"),
	}
	scores, arcs, parents := d.search()
	last := scores.ArgMax().Named("the end of the best path")
	d.bestLabels = graph.Output("best_labels", d.labels.Take(d.traceBack(last, arcs, parents)))
	d.bestScore = graph.Output("best_score", scores.Take(last))
	return d
}

// search returns the scores of the hypotheses that outlast all frames. For each frame it also returns a row with each
// hypothesis's last arc, and one with the place of its parent in the row before.
func (d decoder) search() (scores floats, arcs, parents indices) {
	arcsOf := d.Iota(d.labels.Len()).SplitAt(d.targets.Offsets())
	states, frame := graph.ConstArray[int32](d.Graph, 0), d.logp
	scores = graph.ConstArray[float32](d.Graph, 0)
	d.Loop(graph.Loop{
		For:     []graph.Variable{&frame},
		State:   []graph.Variable{&states, &scores},
		Collect: []graph.Variable{&arcs, &parents},
		Body: func(indices) {
			leaving := arcsOf.Take(states)
			arc, parent := leaving.Flatten(), leaving.RowIDs().Flatten()
			target := d.targets.Flatten().Take(arc)
			score := scores.Take(parent).Add(d.weights.Take(arc)).Add(frame.Take(d.labels.Take(arc)))

			survives := d.bestForEachState(target, score).And(score.Gt(score.Max(graph.Initial(math.Inf(-1))).Sub(d.beam)))
			states, scores, arcs, parents = target.Filter(survives), score.Filter(survives), arc.Filter(survives), parent.Filter(survives)
		},
	})
	return scores, arcs, parents
}

// bestForEachState marks the best of the hypotheses that reach each state, and of equal ones the last.
func (d decoder) bestForEachState(state ints, score floats) graph.Value[bool] {
	best := graph.Full(score.Const(float32(math.Inf(-1))), d.targets.Len()).ScatterMax(state, score)
	number := d.Iota(state.Len())
	bid := graph.Where(score.Eq(best.Take(state)), number, -1)
	return graph.Full(number.Const(-1), d.targets.Len()).ScatterMax(state, bid).Take(state).Eq(number)
}

// traceBack returns the arcs of the path that ends in one hypothesis of the last frame.
func (d decoder) traceBack(hypothesis, arcs, parents indices) (taken indices) {
	d.Loop(graph.Loop{
		Turns:   arcs.Len(),
		State:   []graph.Variable{&hypothesis},
		Collect: []graph.Variable{&taken},
		Body: func(turn indices) {
			frame := arcs.Len().Sub(1).Sub(turn)
			taken, hypothesis = arcs.At(frame, hypothesis), parents.At(frame, hypothesis)
		},
	})
	return taken.Flip()
}

// decode returns the best path that stays within a beam of each frame's best. Logp has a row of some labels for each frame.
func decode(ctx context.Context, dev *exec.Device, a automaton, logp []float32, labels int, beam float32) (path, error) {
	d := newDecoder()
	prog, err := dev.Compile(d.Graph)
	if err != nil {
		return path{}, err
	}
	defer prog.Close()
	res, err := prog.Run(ctx, exec.BindList(d.targets, a.targets, a.offsets), exec.Bind(d.labels, a.labels), exec.Bind(d.weights, a.weights),
		exec.Bind(d.logp, logp, -1, labels), exec.Set(d.beam, beam))
	if err != nil {
		return path{}, err
	}
	defer res.Close()
	best, labelsErr := exec.Read(res, d.bestLabels)
	score, scoreErr := exec.ReadScalar(res, d.bestScore)
	return path{best, score}, errors.Join(labelsErr, scoreErr)
}

func main() {
	dev, err := exec.Open("auto")
	if err != nil {
		log.Fatal(err)
	}
	// Label 0 may repeat and then give way to label 1, but cannot come back.
	a := automaton{offsets: []int32{0, 2, 3}, targets: []int32{0, 1, 1}, labels: []int32{0, 1, 1}, weights: []float32{-0.5, -1, 0}}
	logp := []float32{-0.25, -2, -1, -0.5, -0.25, -1.5, -3, -0.25}
	best, err := decode(context.Background(), dev, a, logp, 2, 10)
	if dev.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", best)
}
