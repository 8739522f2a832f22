package gpu

import (
	"context"
	"slices"

	"github.com/weft/weft/internal/driver"
	"github.com/weft/weft/kernels/cuda"
)

// chain is all of a frame's kernels as one launch of one block, for the smallest runs.
type chain struct {
	*cuda.Chain
	variants []*variant // by kernel
	module   *module
	next     [1]driver.Node
}

func (l *launcher) newChains() {
	for _, stages := range l.queue.kernels.chainsOf(l.frame.Plan) {
		c := &chain{Chain: stages}
		for _, k := range stages.Stages {
			c.variants = append(c.variants, &variant{kernel: k})
		}
		l.chains = append(l.chains, c)
	}
}

// chooseChain sets l.chain to one that fits the frame's sizes, or to nil.
func (l *launcher) chooseChain(ctx context.Context, wide bool) error {
	i := slices.IndexFunc(l.chains, func(c *chain) bool { return !wide && c.Fits(l.frame.Size) })
	if l.chain = nil; i < 0 {
		return nil
	}
	c := l.chains[i]
	if c.module == nil {
		c.module = l.queue.kernels.module(cuda.ChainName, c.Source())
	}
	if err := c.module.wait(ctx); err != nil {
		c.module = nil
		return err
	}
	l.chain = c
	return nil
}

// join makes the chain's next launch out of those of its stages.
func (c *chain) join(stages []driver.Node) []driver.Node {
	args := c.next[0].Args[:0]
	for _, stage := range stages {
		args = cuda.AppendStageArgs(args, stage.Args)
	}
	c.next[0].Launch = driver.Launch{Function: c.module.function, Grid: 1, Block: cuda.ChainThreads, Args: args}
	return c.next[:]
}
